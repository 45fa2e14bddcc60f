#include <sys/wait.h>

#include <filesystem>

#include "probe/cached_probe.hpp"
#include "probe/cli/commands.hpp"
#include "probe/system/launch.hpp"
#include "probe/system/output.hpp"
#include "probe/system/trap.hpp"
#include "quirks/site_rules.hpp"
#include "quirks/skip.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// Every id is looked up, so that a misspelling shows on every machine.
template <class Decide>
std::optional<std::string> first_reason(const std::vector<std::string>& conditions,
                                        const Decide& decide) {
  std::optional<std::string> first;
  for (const auto& condition : conditions) {
    auto reason = decide(condition);
    if (!first) first = std::move(reason);
  }
  return first;
}

// The test may change its folder, its affinity or its limits before it asks.
void hand_over(const Source& source, const Selector& selector) {
  const auto named = source.file(selector);
  if (const auto file = named.empty() ? cached_file_for(selector) : named; !file.empty()) {
    const auto path = std::filesystem::absolute(file).string();
    setenv("HWQUIRK_MANIFEST", path.c_str(), 1);
    if (named.empty())
      setenv("HWQUIRK_HANDED_OVER", fmt::format("{}:{}", selector.text(), path).c_str(), 1);
  }
  std::vector<std::string> rules;
  for (const auto& path : site_rule_paths(source.site_rules))
    rules.push_back(std::filesystem::absolute(path));
  if (!rules.empty()) setenv("HWQUIRK_DB", fmt::to_string(fmt::join(rules, ":")).c_str(), 1);
}

Exit expect_failure(const std::vector<std::string>& command, const std::string& reason) {
  const int status = run_to_end(command);
  if (WIFEXITED(status) && WEXITSTATUS(status) == static_cast<int>(Exit::skipped))
    return Exit::skipped;
  if (status == 0) {
    print_notice(
        fmt::format("unexpected pass, so the workaround may no longer be needed: {}", reason));
    return Exit::no;
  }
  const auto how = WIFSIGNALED(status) ? signal_name(WTERMSIG(status))
                                       : fmt::format("status {}", WEXITSTATUS(status));
  print_notice(fmt::format("expected failure ({}): {}", how, reason));
  return Exit::yes;
}

}  // namespace

Exit run_command(const Source& source, const RunRequest& request) {
  const auto selector = source.selector();
  const auto manifest = source.read(selector);
  const auto present = [&](const std::string& id) {
    return reason_to_skip(manifest, QuirkId(id), selector);
  };
  const auto skip = first_reason(request.skip_if, present);
  const auto xfail = first_reason(request.xfail_if, present);
  const auto unmet = first_reason(
      request.needs, [&](const std::string& need) { return unmet_need(manifest, need, selector); });
  if (const auto& reason = skip ? skip : unmet) {
    print_notice("skipped: " + *reason);
    return Exit::skipped;
  }
  hand_over(source, selector);
  if (!xfail) become(request.command);
  return expect_failure(request.command, *xfail);
}

}  // namespace hwquirk
