#include "probe/pmu/core_kind.hpp"

#include "probe/cpu/arch.hpp"
#include "probe/pmu/counter.hpp"
#include "quirks/catalog.hpp"
#include "quirks/files.hpp"
#include "quirks/linux/stamps.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// Core PMUs are "cpu", or those with a "cpus" file; uncore ones have "cpumask".
void find_pmu(CoreKind& kind, const std::string& pmu_root) {
  int core_pmus = 0;
  for (const auto& pmu : files_in(pmu_root, "")) {
    const auto cpus = parse_cpu_list(read_system_file(pmu + "/cpus"));
    core_pmus += cpus.empty() ? 0 : 1;
    if (pmu.ends_with("/cpu") || std::ranges::count(cpus, kind.cpus.front()) != 0) {
      kind.sysfs_folder = pmu;
      kind.raw_type =
          static_cast<std::uint32_t>(read_system_integer(pmu + "/type").value_or(PERF_TYPE_RAW));
    }
  }
  kind.one_of_several = core_pmus > 1;
}

std::map<Event, perf_event_attr> parse_usable(const FactRecord& described) {
  std::map<Event, perf_event_attr> usable;
  const auto text = described.value.value_or("").text();
  for (const auto item : split(text, " ")) {
    const auto parts = split(item, "=:");
    const auto event = from_name<Event>(parts.at(0)).value();
    usable[event] =
        std::ranges::count(software_events, event) != 0
            ? software_attributes(event)
            : event_attributes(static_cast<std::uint32_t>(parse_integer(parts.at(1)).value()),
                               static_cast<std::uint64_t>(parse_integer(parts.at(2), 16).value()));
  }
  return usable;
}

Unknown why_events_are_missing(const FactRecord& state) {
  if (!state.value) return state.unknown;
  if (!state.evidence.contains("cause"))
    return lasting("the event that it needs does not count on this CPU");
  return lasting(
      fmt::format("pmu.state is {}: {}", state.text(), state.evidence.at("cause").text()));
}

}  // namespace

Cpu CoreKind::nearest_cpu() const {
  return std::ranges::count(cpus, current_cpu()) != 0 ? current_cpu() : cpus.front();
}

std::string describe_usable(const std::map<Event, perf_event_attr>& usable) {
  std::vector<std::string> items;
  for (const auto& [event, attributes] : usable) {
    items.push_back(fmt::format("{}={}:{:#x}", name_of(event), attributes.type, attributes.config));
  }
  return fmt::to_string(fmt::join(items, " "));
}

std::vector<CoreKind> core_kinds(const Machine& machine, const std::string& pmu_root) {
  auto groups = machine.identity.kinds;
  if (groups.empty()) {
    for (const auto& cpu : machine.allowed) groups["all"].push_back(cpu.id);
  }
  std::vector<CoreKind> kinds;
  for (const auto& [name, cpus] : groups) {
    auto& kind = kinds.emplace_back(CoreKind{kinds.size(), name, cpus});
    find_pmu(kind, pmu_root);
    const Pinned pinned(kind.nearest_cpu());
    const auto identity = read_cpu_identity({cpus.front()});
    if (!identity.signature) continue;
    kind.processor = name_processor(identity.vendor, *identity.signature);
    kind.family = identity.signature->family;
    kind.table = event_table().entry_for(kind.processor, kind.family, name);
  }
  if (kinds.size() > most_core_kinds)
    throw CannotMeasure{lasting("there are over four kinds of core")};
  if (kinds.empty()) throw CannotMeasure{lasting("sched_getaffinity fails")};
  return kinds;
}

Facts worst_of_kinds(const std::vector<std::pair<std::string, Facts>>& by_kind) {
  Facts worst;
  std::map<FactId, Evidence> each;
  for (const auto& [kind, facts] : by_kind) {
    for (const auto& [id, fact] : facts) {
      const auto [entry, is_first] = worst.emplace(id, fact);
      // The kinds' states then differ, but an event that is silent on one is a finding.
      const Value silent(name_of(CounterState::silent_zero));
      if (fact.value == silent) entry->second = fact;
      if (!is_first && entry->second.value != silent)
        entry->second = merged(entry->second, fact, *builtin_catalog().find(id));
      each[id].emplace("on_" + kind, fact.value.value_or("unknown"));
    }
  }
  for (auto& [id, values] : each) {
    if (values.size() > 1) worst[id].evidence.merge(values);
  }
  return worst;
}

std::optional<Event> replay_event(const CoreKind& kind,
                                  const std::map<Event, perf_event_attr>& usable) {
  using enum arch::CountedLoops::Branches;
  const auto branches = arch::counted_loops().replay_counts;
  const auto preferred = branches == all ? Event::branches : Event::conditional_branches;
  if (usable.contains(preferred)) return preferred;
  const bool may_lack_its_code = branches == conditional && kind.table == nullptr;
  if (may_lack_its_code || !usable.contains(Event::instructions)) return std::nullopt;
  return Event::instructions;
}

void measure_each_kind(const Machine& machine, const Reporter& out, const CheckId& check,
                       const std::function<Facts(const Core&)>& experiment) {
  const auto missing = why_events_are_missing(out.earlier("pmu.state"));
  std::optional<Counter> hold;
  std::vector<std::pair<std::string, Facts>> by_kind;
  for (const auto& kind : core_kinds(machine)) {
    const auto& events = out.earlier(kind.fact("events"));
    if (!events.value && events.unknown.transient) throw CannotMeasure{events.unknown};
    const Core core{kind, parse_usable(events)};
    if (core.usable.empty()) throw CannotMeasure{missing};
    if (!hold) hold = hold_pmu();
    const Pinned pinned(kind.nearest_cpu());
    auto facts = experiment(core);
    for (const auto& id : builtin_catalog().facts_of(check, Api::cpu)) {
      const bool of_another_kind =
          id.text().starts_with("pmu.kind") && !id.text().starts_with(kind.fact("").text());
      if (!of_another_kind) facts.try_emplace(id, unmeasured(missing));
    }
    by_kind.emplace_back(kind.name, std::move(facts));
  }
  out.report(worst_of_kinds(by_kind));
  throw CannotMeasure{lasting("this job has no such kind of core")};
}

}  // namespace hwquirk
