#include <fcntl.h>

#include <csignal>

#include <CLI/CLI.hpp>

#include "probe/cli/commands.hpp"
#include "probe/runner/progress.hpp"
#include "probe/system/output.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

constexpr const char* selector_help = "A device (cpu, hip0), an API (hip), gpu or all";

// An unset shell variable must not turn "this file" into "the cache".
std::string refuse_empty(const std::string& path) {
  return path.empty() ? "the path is empty" : "";
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "hwquirk " HWQUIRK_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Exit status: 0 success or present, 1 absent or changed, 2 error, 3 unknown.");
    add_probe();
    add_queries();
    add_check();
    add_report();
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
  CLI::App* add_command(const char* name, const char* help, std::function<Exit()> action) {
    return app_.add_subcommand(name, help)->callback([this, action = std::move(action)] {
      exit_ = action();
    });
  }

  void add_probe() {
    auto* command = add_command("probe", "Measure this machine and write a manifest",
                                [this] { return probe_command(probe_); });
    command->add_option("-o,--output", probe_.output, "Where to write it (default: the cache)")
        ->type_name("FILE")
        ->check(refuse_empty);
    command->add_option("--device", probe_.device, selector_help)->capture_default_str();
    command
        ->add_option(
            "--target", probe_.target,
            "Measure the HIP or CUDA compiler for this GPU (gfx90a, sm_90), which need not be here")
        ->type_name("ARCH")
        ->check(CLI::Validator(
            [](const std::string& name) { return name.empty() ? "the name is empty" : ""; }, ""));
    command->add_option("--only", probe_.areas, "Measure only these areas, and identity")
        ->type_name("AREA")
        ->delimiter(',');
    const auto set_timeout = [this](double seconds) {
      if (!(seconds > 0 && seconds <= 86400)) fail("--timeout must be over 0 and at most 86400");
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
    command->add_option(operand, query_.id)->required();
    command->add_option("--manifest", query_.manifest, "Default: $HWQUIRK_MANIFEST, else the cache")
        ->type_name("FILE")
        ->check(refuse_empty);
    command->add_option("--device", query_.device, selector_help)->capture_default_str();
    return command;
  }

  void add_queries() {
    add_query("has", "Print whether a quirk is present, absent or unknown", "QUIRK",
              [this] { return has_command(query_, from_name<State>(if_unknown_)); })
        ->add_option("--unknown", if_unknown_, "The answer to give in place of unknown")
        ->check(CLI::IsMember({"present", "absent"}));
    add_query("get", "Print the value of a fact", "FACT", [this] { return get_command(query_); });
    add_query("explain", "Show the evidence, rule, workaround and sources of a quirk or fact", "ID",
              [this] { return explain_command(query_); });
  }

  void add_check() {
    add_command("check", "Test whether a manifest still describes this machine and job",
                [this] { return check_command(query_.manifest); })
        ->add_option("FILE", query_.manifest)
        ->required();
  }

  void add_report() {
    auto* command = add_command("report", "Print every finding, unknown and fact",
                                [this] { return report_command(report_); });
    command
        ->add_option("FILE,--manifest", report_.files, "Default: $HWQUIRK_MANIFEST, else the cache")
        ->check(refuse_empty);
    command->add_option("--format")->check(CLI::IsMember({"text"}));
    command->add_option("-o,--output", report_.output, "Default: standard output")
        ->type_name("FILE")
        ->check(refuse_empty);
    command->add_option("--device", report_.device, selector_help)->capture_default_str();
  }

  CLI::App app_{"Measures what is odd about this machine, and answers questions about it.",
                "hwquirk"};
  ProbeRequest probe_;
  QueryRequest query_;
  ReportRequest report_;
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
    // A closed pipe or a file size limit is then a failed write, with a message.
    for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));
    return static_cast<int>(hwquirk::CommandLine().run(argc, argv));
  } catch (const std::exception& error) {
    hwquirk::clear_progress();
    hwquirk::print_notice(error.what());
    return static_cast<int>(hwquirk::Exit::error);
  }
}
