#include "probe/pmu/encodings.hpp"

#include <perfmon/pfmlib.h>

#include "probe/system/shared_library.hpp"
#include "quirks/files.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// Loaded here and not linked: relocating its tables would double the time of every query.
class Libpfm {
 public:
  Libpfm() {
    auto* const initialize = library_.function<decltype(pfm_initialize)>("pfm_initialize");
    auto* const describe = library_.function<decltype(pfm_get_pmu_info)>("pfm_get_pmu_info");
    if (initialize == nullptr || initialize() != PFM_SUCCESS) return;
    // The installed library may know more PMUs than the header did.
    for (int id = 0; id < 2 * PFM_PMU_MAX; ++id) {
      pfm_pmu_info_t info{};
      info.size = sizeof info;
      if (describe(static_cast<pfm_pmu_t>(id), &info) == PFM_SUCCESS && info.is_present != 0 &&
          info.type == PFM_PMU_TYPE_CORE) {
        present_.emplace_back(info.name);
      }
    }
  }

  [[nodiscard]] const std::vector<std::string_view>& present() const { return present_; }

  [[nodiscard]] std::optional<Encoding> encode(std::string_view pmu, std::string_view name) const {
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    // pfm_perf_encode_arg_t, whose header redefines <linux/perf_event.h>. Size 0 means this layout.
    struct {
      perf_event_attr* attributes;
      char** full_name;
      std::size_t size;
      std::array<int, 4> index_cpu_flags_padding;
    } request{&attributes, nullptr, 0, {}};
    if (encode_ == nullptr || encode_(fmt::format("{}::{}", pmu, name).c_str(), PFM_PLM3,
                                      PFM_OS_PERF_EVENT, &request) != PFM_SUCCESS) {
      return std::nullopt;
    }
    return Encoding{"libpfm4", attributes.type, attributes.config};
  }

 private:
  SharedLibrary library_{"libpfm.so.4"};
  decltype(pfm_get_os_event_encoding)* encode_ =
      library_.function<decltype(pfm_get_os_event_encoding)>("pfm_get_os_event_encoding");
  std::vector<std::string_view> present_;
};

struct KernelNames {
  std::array<std::string_view, 2> sysfs;  // x86's, then Arm's.
  std::uint64_t generic;
};

std::optional<KernelNames> kernel_names_of(Event event) {
  switch (event) {
    case Event::instructions:
      return KernelNames{{"instructions", "inst_retired"}, PERF_COUNT_HW_INSTRUCTIONS};
    case Event::cycles:
      return KernelNames{{"cpu-cycles", "cpu_cycles"}, PERF_COUNT_HW_CPU_CYCLES};
    case Event::branches:
      return KernelNames{{"branch-instructions", "br_retired"}, PERF_COUNT_HW_BRANCH_INSTRUCTIONS};
    default:
      return std::nullopt;
  }
}

}  // namespace

std::vector<Encoding> libpfm4_encodings(Event event, std::string_view pmu) {
  static const Libpfm library;
  std::vector<Encoding> found;
  for (const auto candidate : pmu.empty() ? library.present() : std::vector{pmu}) {
    for (const auto& name : event_table().libpfm4_names.at(event)) {
      if (const auto encoding = library.encode(candidate, name)) {
        found.push_back(*encoding);
        break;
      }
    }
  }
  return found;
}

std::optional<std::uint64_t> sysfs_code(const std::string& pmu_folder,
                                        std::string_view event_name) {
  const auto terms = read_system_file(fmt::format("{}/events/{}", pmu_folder, event_name));
  if (terms.empty()) return std::nullopt;
  std::uint64_t code = 0;
  for (const auto term : split(terms, ",")) {
    const auto parts = split(term, "=");
    const auto given =
        parts.size() > 1 ? parse_integer(parts[1], parts[1].starts_with("0x") ? 16 : 10) : 1;
    const auto format =
        parts.empty() ? "" : read_system_file(fmt::format("{}/format/{}", pmu_folder, parts[0]));
    constexpr std::string_view field = "config:";
    if (!given || !format.starts_with(field)) return std::nullopt;
    auto value = static_cast<std::uint64_t>(*given);
    // The bit positions are written like a list of CPUs: "0-7,32-35".
    for (const auto bit : parse_cpu_list(std::string_view(format).substr(field.size()))) {
      code |= (value & 1) << (number_of(bit) % 64);
      value >>= 1;
    }
  }
  return code;
}

std::vector<Encoding> encodings_of(Event event, const CoreKind& kind) {
  auto all = libpfm4_encodings(event);
  if (kind.one_of_several) {  // An event for another kind of core opens, and then never runs.
    std::erase_if(all, [&](const Encoding& one) { return one.type != kind.raw_type; });
  }
  if (kind.table != nullptr && kind.table->codes.contains(event)) {
    all.push_back({"table", kind.raw_type, kind.table->codes.at(event)});
  }
  if (const auto names = kernel_names_of(event)) {
    for (const auto name : names->sysfs) {
      if (const auto code = sysfs_code(kind.sysfs_folder, name))
        all.push_back({"sysfs", kind.raw_type, *code});
    }
    const std::uint64_t which_pmu = kind.one_of_several ? std::uint64_t{kind.raw_type} << 32 : 0;
    all.push_back({"generic", PERF_TYPE_HARDWARE, which_pmu | names->generic});
  }
  return all;
}

}  // namespace hwquirk
