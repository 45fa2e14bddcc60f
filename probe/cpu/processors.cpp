#include "probe/cpu/processors.hpp"

#include "quirks/embedded.hpp"
#include "quirks/text.hpp"
#include "quirks/toml_table.hpp"

namespace hwquirk {
namespace {

// "0f 30-4f"
bool lists_model(std::string_view models, std::int64_t model) {
  return std::ranges::any_of(split(models, " "), [&](std::string_view range) {
    const auto ends = split(range, "-");
    return parse_integer(ends.front(), 16) <= model && model <= parse_integer(ends.back(), 16);
  });
}

}  // namespace

ProcessorNames name_processor(std::string_view cpuid_vendor, const CpuSignature& signature) {
  const auto& file = embedded::processors().front();
  ProcessorNames names;
  for (const auto& family : TomlTable::parse(file.content, file.name).tables("family")) {
    if ((family.has("cpuid") ? family.text("cpuid") : "") != cpuid_vendor) continue;
    const bool same_family = family.integer("number") == signature.family;
    if (same_family || !cpuid_vendor.empty()) names.vendor = family.text("vendor");
    if (!same_family) continue;
    const auto models = family.table("models");
    for (const auto& name : models.keys()) {
      if (lists_model(models.text(name), signature.model)) names.microarchitecture = name;
    }
  }
  return names;
}

}  // namespace hwquirk
