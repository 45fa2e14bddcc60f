#include <fcntl.h>

#include <csignal>

#include <CLI/CLI.hpp>

#include "probe/cli/commands.hpp"
#include "probe/runner/progress.hpp"
#include "probe/system/launch.hpp"
#include "probe/system/output.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

constexpr const char* selector_help = "A device (cpu, hip0), an API (hip), gpu or all";

// An unset shell variable must not turn "this file" into "the cache".
std::string refuse_empty(const std::string& path) {
  return path.empty() ? "the value is empty" : "";
}

template <class Enum>
CLI::Validator one_of() {
  const auto names = names_of(Enum{});
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "hwquirk " HWQUIRK_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Exit status: 0 success or present, 1 absent or changed, 2 error, 3 unknown, 77 skipped.");
    add_probe();
    add_queries();
    add_run();
    add_export();
    add_report();
    add_file_commands();
    add_database();
  }

  Exit run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return Exit::yes;
    } catch (const CLI::ParseError& error) {
      fail("{} (see hwquirk --help)", error.what());
    }
    if (!exit_) write_all(STDERR_FILENO, app_.help());
    return exit_.value_or(Exit::error);
  }

 private:
  CLI::App* add_command(const char* name, const char* help, std::function<Exit()> action,
                        CLI::App* parent = nullptr) {
    return (parent != nullptr ? parent : &app_)
        ->add_subcommand(name, help)
        ->callback([this, action = std::move(action)] { exit_ = action(); });
  }

  static CLI::Option* add_output(CLI::App* command, std::string& path,
                                 const char* help = "Default: standard output") {
    return command->add_option("-o,--output", path, help)->type_name("FILE")->check(refuse_empty);
  }

  static CLI::Option* add_repeatable(CLI::App* command, const char* name,
                                     std::vector<std::string>& values, const char* type,
                                     const char* help) {
    return command->add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  }

  static void add_site_rules(CLI::App* command, std::vector<std::string>& paths) {
    add_repeatable(command, "--db", paths, "FILE",
                   "Site rules, on top of $HWQUIRK_DB; a file or a folder")
        ->check(refuse_empty);
  }

  void add_source(CLI::App* command) {
    command
        ->add_option("--manifest", source_.manifest, "Default: $HWQUIRK_MANIFEST, else the cache")
        ->type_name("FILE")
        ->check(refuse_empty);
    command->add_option("--device", source_.device, selector_help);
    add_site_rules(command, source_.site_rules);
  }

  void add_probe() {
    auto* command = add_command("probe", "Measure this machine and write a manifest",
                                [this] { return probe_command(probe_); });
    add_output(command, probe_.output, "Where to write it (default: the cache)");
    add_site_rules(command, probe_.site_rules);
    command->add_option("--device", probe_.device, selector_help)->capture_default_str();
    command
        ->add_option(
            "--target", probe_.target,
            "Measure the HIP or CUDA compiler for this GPU (gfx90a, sm_90), which need not be here")
        ->type_name("ARCH")
        ->check(refuse_empty);
    command->add_option("--only", probe_.areas, "Measure only these areas, and identity")
        ->type_name("AREA")
        ->delimiter(',');
    const auto set_timeout = [this](double seconds) {
      if (std::isnan(seconds) || seconds <= 0 || seconds > 86400)
        fail("--timeout must be over 0 and at most 86400");
      probe_.options.timeout = std::chrono::ceil<Nanos>(std::chrono::duration<double>(seconds));
    };
    command
        ->add_option_function<double>("--timeout", set_timeout,
                                      "Deadline of each check (default: 20)")
        ->type_name("SECONDS");
    command->add_flag("--thorough", probe_.options.thorough, "Gather ten times the evidence");
    command->add_flag("--hazardous", probe_.options.hazardous,
                      "Also run what can disturb other jobs, such as split locks and atomics known "
                      "to hang a GPU");
    command->add_flag("--redact", probe_.redact, "Leave the host name and UUIDs out of FILE")
        ->needs("--output");
  }

  CLI::App* add_query(const char* name, const char* help, const char* operand,
                      std::function<Exit()> action) {
    auto* command = add_command(name, help, std::move(action));
    command->add_option(operand, id_)->required();
    add_source(command);
    return command;
  }

  void add_queries() {
    add_query("has", "Print whether a quirk is present, absent or unknown", "QUIRK",
              [this] { return has_command(source_, id_, from_name<State>(if_unknown_)); })
        ->add_option("--unknown", if_unknown_, "The answer to give in place of unknown")
        ->check(CLI::IsMember({"present", "absent"}));
    add_query("get", "Print the value of a fact", "FACT",
              [this] { return get_command(source_, id_); });
    add_query("explain", "Show the evidence, rule, workaround and sources of a quirk or fact", "ID",
              [this] { return explain_command(source_, id_); });
  }

  void add_run() {
    auto* command = add_command("run", "Run a test, unless this machine and job cannot pass it",
                                [this] { return run_command(source_, run_); });
    add_repeatable(command, "--skip-if", run_.skip_if, "QUIRK", "Exit 77 if it is present");
    add_repeatable(command, "--xfail-if", run_.xfail_if, "QUIRK",
                   "If it is present, the test must fail");
    add_repeatable(command, "--needs", run_.needs, "FACT",
                   "Exit 77 unless it holds: atomic.cas_128, 'team.max_size>=512'");
    add_source(command);
    command->add_option("COMMAND", run_.command, "The test and its arguments, after --")
        ->required();
    command->positionals_at_end();
  }

  void add_export() {
    auto* command = add_command("export", "Print the answers for another tool", [this] {
      return export_command(source_, *from_name<ExportFormat>(format_), output_);
    });
    command->add_option("--format", format_)->required()->check(one_of<ExportFormat>());
    add_output(command, output_);
    add_source(command);
  }

  void add_report() {
    auto* command = add_command("report", "Audit one machine, or a fleet", [this] {
      return report_command(source_, files_,
                            from_name<ReportFormat>(format_).value_or(ReportFormat::text), output_);
    });
    command->add_option("FILE", files_, "Manifests, or folders of them")->check(refuse_empty);
    command->add_option("--format", format_, "Default: text")->check(one_of<ReportFormat>());
    add_output(command, output_);
    add_source(command);
  }

  void add_file_commands() {
    add_command("check", "Test whether a manifest still describes this machine and job",
                [this] { return check_command(file_); })
        ->add_option("FILE", file_)
        ->required();
    auto* judge = add_command("judge", "Apply today's rules to a manifest's facts",
                              [this] { return judge_command(file_, source_.site_rules, output_); });
    judge->add_option("FILE", file_)->required();
    auto* diff =
        add_command("diff", "Print what differs between two manifests, less noise",
                    [this] { return diff_command(file_, other_file_, source_.site_rules); });
    diff->add_option("A", file_)->required();
    diff->add_option("B", other_file_)->required();
    auto* merge = add_command("merge", "Write the worst case of a pool of machines", [this] {
      return merge_command(files_, source_.site_rules, output_);
    });
    merge->add_option("FILE", files_, "Manifests, or folders of them")
        ->required()
        ->check(refuse_empty);
    for (auto* command : {judge, merge}) add_output(command, output_);
    for (auto* command : {judge, diff, merge}) add_site_rules(command, source_.site_rules);
  }

  void add_database() {
    auto* db = app_.add_subcommand("db", "List, check or document the quirk database")
                   ->require_subcommand(1);
    auto* list = add_command(
        "list", "Print the entries, one a line", [this] { return db_list_command(source_, list_); },
        db);
    list->add_option("TEXT", list_.words, "Only entries that hold all these words");
    list->add_option("--device", source_.device, selector_help);
    list->add_option("--area", list_.area, "Such as timer");
    list->add_option("--severity", list_.severity)->check(one_of<Severity>());
    list->add_option("--basis", list_.basis, "Only entries with a rule of this kind")
        ->check(CLI::IsMember({"measured", "known"}));
    list->add_flag("--facts", list_.facts, "List the facts, not the quirks");
    auto* check = add_command(
        "check", "Lint entries and run their examples",
        [this] { return db_check_command(files_, source_.site_rules); }, db);
    check->add_option("FILE", files_, "Default: the built-in entries and the site's")
        ->check(refuse_empty);
    for (auto* command : {list, check}) add_site_rules(command, source_.site_rules);
    add_command("reference", "Print every quirk and fact as Markdown", db_reference_command, db);
  }

  CLI::App app_{"Measures what is odd about this machine, and answers questions about it.",
                "hwquirk"};
  ProbeRequest probe_;
  Source source_;
  RunRequest run_;
  ListRequest list_;
  std::string id_;
  std::string file_;
  std::string other_file_;
  std::vector<std::string> files_;
  std::string format_;
  std::string output_ = "-";
  std::string if_unknown_;
  std::optional<Exit> exit_;
};

// A file opened later must not take the number of a closed standard stream and receive its text.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

}  // namespace
}  // namespace hwquirk

int main(int argc, char** argv) {
  try {
    hwquirk::occupy_closed_streams();
    hwquirk::remember_inherited_signals();
    // A closed pipe or a file size limit is then a failed write, with a message.
    for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));
    return static_cast<int>(hwquirk::CommandLine().run(argc, argv));
  } catch (const std::exception& error) {
    hwquirk::clear_progress();
    hwquirk::print_notice(error.what());
    return static_cast<int>(hwquirk::Exit::error);
  }
}
