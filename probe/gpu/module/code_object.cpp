#include "probe/gpu/module/code_object.hpp"

#include "probe/gpu/analysis/elf_image.hpp"
#include "probe/gpu/runtime_library.hpp"
#include "quirks/text.hpp"

namespace hwquirk::gpu::module {
namespace {

constexpr std::string_view isa_prefix = "amdgcn-amd-amdhsa--";

class Comgr {
 public:
  struct Handle {
    std::uint64_t value = 0;
  };

  explicit Comgr(const SharedLibrary& hiprtc) : library_(find(hiprtc)) {}

  template <class... Arguments>
  [[nodiscard]] bool succeeds(std::string_view name, Arguments... arguments) const {
    return call_required(library_, fmt::format("amd_comgr_{}", name).c_str(), arguments...) == 0;
  }
  template <class... Arguments>
  void operator()(std::string_view name, Arguments... arguments) const {
    if (!succeeds(name, arguments...))
      throw Refused(fmt::format("the code object cannot be read: amd_comgr_{} failed", name));
  }

  // Empty if the map has no such key.
  [[nodiscard]] std::string text(Handle map, const char* key) const {
    Handle node;
    if (!succeeds("metadata_lookup", map, key, &node)) return {};
    std::size_t size = 0;
    (*this)("get_metadata_string", node, &size, static_cast<char*>(nullptr));
    std::string text(size, '\0');
    (*this)("get_metadata_string", node, &size, text.data());
    return std::string(trim(text));
  }

 private:
  // That of the same install. Up to ROCm 6.3 hiprtc links it; later it loads it by name.
  static SharedLibrary find(const SharedLibrary& hiprtc) {
    if (hiprtc.function<void>("amd_comgr_get_isa_count") != nullptr) return hiprtc;
    return load_beside(hiprtc.file_defining("hiprtcCompileProgram"), Api::hip,
                       {"libamd_comgr.so.3", "libamd_comgr.so.2"});
  }

  SharedLibrary library_;
};

Comgr::Handle metadata_of(const Comgr& comgr, std::string_view image, std::string_view symbol) {
  constexpr int executable = 8;
  Comgr::Handle data;
  Comgr::Handle root;
  Comgr::Handle kernels;
  std::size_t count = 0;
  comgr("create_data", executable, &data);
  comgr("set_data", data, image.size(), image.data());
  comgr("get_data_metadata", data, &root);
  comgr("metadata_lookup", root, static_cast<const char*>("amdhsa.kernels"), &kernels);
  comgr("get_metadata_list_size", kernels, &count);
  for (std::size_t index = 0; index < count; ++index) {
    Comgr::Handle kernel;
    comgr("index_list_metadata", kernels, index, &kernel);
    if (comgr.text(kernel, ".name") == symbol) return kernel;
  }
  throw Refused("the code object does not describe its kernel");
}

std::vector<std::string> disassemble(const Comgr& comgr, std::string_view code,
                                     std::string_view architecture) {
  struct Listing {
    std::string_view code;
    std::vector<std::string> mnemonics;
  } listing{code, {}};
  const auto read =
      +[](std::uint64_t from, char* to, std::uint64_t size, void* user) -> std::uint64_t {
    const auto bytes = static_cast<Listing*>(user)->code;
    return from < bytes.size()
               ? bytes.copy(to, static_cast<std::size_t>(size), static_cast<std::size_t>(from))
               : 0;
  };
  const auto print = +[](const char* line, void* user) {
    const auto words = split(line, " \t");
    if (!words.empty()) static_cast<Listing*>(user)->mnemonics.emplace_back(words.front());
  };
  const auto isa = fmt::format("{}{}", isa_prefix, architecture.substr(0, architecture.find(':')));
  Comgr::Handle disassembler;
  comgr(
      "create_disassembly_info", isa.c_str(), read, print, +[](std::uint64_t, void*) {},
      &disassembler);
  for (std::uint64_t at = 0, size = 0; at < code.size(); at += std::max<std::uint64_t>(size, 4)) {
    if (!comgr.succeeds("disassemble_instruction", disassembler, at, static_cast<void*>(&listing),
                        &size))
      size = 4;
  }
  return listing.mnemonics;
}

}  // namespace

std::vector<std::string> amd_targets(const SharedLibrary& hiprtc) {
  std::vector<std::string> names;
  try {
    const Comgr comgr(hiprtc);
    std::size_t count = 0;
    comgr("get_isa_count", &count);
    for (std::size_t index = 0; index < count; ++index) {
      const char* isa = nullptr;
      comgr("get_isa_name", index, &isa);
      names.emplace_back(std::string_view(isa).substr(isa_prefix.size()));
    }
  } catch (const NoDevice&) {
    return {};
  }
  return names;
}

CompiledKernel inspect_code_object(const SharedLibrary& hiprtc, std::string_view image,
                                   std::string_view architecture, std::string_view symbol) {
  const auto code = ElfImage(image).amd_code_of(symbol);
  if (!code) throw Refused("the compiler's output is no AMD code object");
  const Comgr comgr(hiprtc);
  const auto kernel = metadata_of(comgr, image, symbol);
  const auto number = [&](const char* key) {
    return parse_integer(comgr.text(kernel, key)).value_or(0);
  };
  return {number(".vgpr_count"), number(".vgpr_spill_count"), number(".wavefront_size"),
          number(".max_flat_workgroup_size"), disassemble(comgr, *code, architecture)};
}

}  // namespace hwquirk::gpu::module
