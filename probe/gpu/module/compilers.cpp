// hiprtc and NVRTC, which share their interface but for a prefix.
#include <algorithm>

#include "probe/gpu/analysis/compiled_code.hpp"
#include "probe/gpu/analysis/driver_text.hpp"
#include "probe/gpu/analysis/elf_image.hpp"
#include "probe/gpu/module/code_object.hpp"
#include "probe/gpu/module/runtime.hpp"
#include "probe/system/scratch.hpp"
#include "quirks/text.hpp"

namespace hwquirk::gpu {
namespace {

using module::Handle;

class Rtc {
 public:
  Rtc(SharedLibrary library, const char* prefix) : library_(std::move(library)), prefix_(prefix) {}

  template <class... Arguments>
  int operator()(std::string_view name, Arguments... arguments) const {
    return call_required(library_, fmt::format("{}{}", prefix_, name).c_str(), arguments...);
  }

  [[nodiscard]] std::string output(Handle program, std::string_view what) const {
    std::size_t size = 0;
    if ((*this)(fmt::format("Get{}Size", what), program, &size) != abi::success) return {};
    std::string bytes(size, '\0');
    if (size != 0) (*this)(fmt::format("Get{}", what), program, bytes.data());
    return bytes;
  }

  // The program lives until the process ends.
  [[nodiscard]] Handle compile(const std::string& source, std::vector<const char*> options) const {
    Handle program{};
    const char** const no_headers = nullptr;
    int status = (*this)("CreateProgram", &program, source.c_str(),
                         static_cast<const char*>("kernels.cu"), 0, no_headers, no_headers);
    if (status == abi::success)
      status = (*this)("CompileProgram", program, static_cast<int>(options.size()), options.data());
    if (status == abi::success) return program;
    if (status == abi::compiler_out_of_memory)
      throw CannotMeasure{transient("the compiler ran out of memory")};
    const auto reason =
        first_error(program != nullptr ? text_of(output(program, "ProgramLog")) : "");
    require_scratch_space();
    if (status == abi::compilation_failed) throw DoesNotCompile(reason);
    throw Refused(fmt::format("{} gave error {}: {}", prefix_, status, reason));
  }

  [[nodiscard]] const SharedLibrary& library() const { return library_; }

 private:
  SharedLibrary library_;
  const char* prefix_;
};

// From ROCm 7 it is only in a library of its own, beside the runtime.
SharedLibrary hiprtc_library() {
  const auto& runtime = module::hip_library();
  if (runtime.function<void>("hiprtcCompileProgram") != nullptr) return runtime;
  const auto name = "libhiprtc.so." + std::string(split(module::hip_version(), ".").front());
  return load_beside(runtime.file_defining("hipRuntimeGetVersion"), Api::hip,
                     {name, "libhiprtc.so"});
}

class Hiprtc final : public Compiler {
 public:
  explicit Hiprtc(std::string architecture) : architecture_(std::move(architecture)) {}

  [[nodiscard]] std::string description() const override {
    return "hiprtc " + module::hip_version();
  }
  [[nodiscard]] std::vector<std::string> targets() const override {
    return module::amd_targets(rtc_.library());
  }

  [[nodiscard]] Program compile(std::span<const Kernel> kernels) const override {
    const auto target = "--gpu-architecture=" + architecture_;
    Program program{
        rtc_.output(rtc_.compile(program_text(kernels, Api::hip), {target.c_str()}), "Code")};
    if (const auto missing = ElfImage(program.image).missing_function()) {
      throw DoesNotCompile(fmt::format("the code calls {}, which nothing defines", *missing));
    }
    return program;
  }

  [[nodiscard]] CompiledKernel inspect(const Program& program,
                                       const Kernel& kernel) const override {
    return module::inspect_code_object(rtc_.library(), program.image, architecture_,
                                       kernel.symbol());
  }

 private:
  Rtc rtc_{hiprtc_library(), "hiprtc"};
  std::string architecture_;
};

class Nvrtc final : public Compiler {
 public:
  explicit Nvrtc(std::string architecture) : architecture_(std::move(architecture)) {
    // It looks for its built-ins by name alone, which fails outside the loader's own folders.
    const auto folder = rtc_.library().file_defining("nvrtcVersion").parent_path();
    const SharedLibrary builtins((folder / ("libnvrtc-builtins.so." + version())).c_str());
  }

  [[nodiscard]] std::string description() const override { return "NVRTC " + version(); }

  [[nodiscard]] std::vector<std::string> targets() const override {
    int count = 0;
    rtc_("GetNumSupportedArchs", &count);
    std::vector<int> numbers(static_cast<std::size_t>(count));
    rtc_("GetSupportedArchs", numbers.data());
    std::vector<std::string> names;
    for (const int number : numbers) names.push_back(fmt::format("sm_{}", number));
    return names;
  }

  // Machine code, since a driver refuses the PTX of a newer toolkit.
  [[nodiscard]] Program compile(std::span<const Kernel> kernels) const override {
    const auto target = "--gpu-architecture=" + architecture_;
    std::vector<const char*> options{target.c_str(), "--ptxas-options=-v"};
    const Version release(version());
    if (release >= Version("11.5")) options.push_back("--device-int128");
    if (release >= Version("12.9")) options.push_back("--no-cache");  // A cached build has no log.
    auto* const program = rtc_.compile(program_text(kernels, Api::cuda), options);
    return {rtc_.output(program, "CUBIN"), rtc_.output(program, "ProgramLog"),
            rtc_.output(program, "PTX")};
  }

  [[nodiscard]] CompiledKernel inspect(const Program& program,
                                       const Kernel& kernel) const override {
    return inspect_ptx(program, kernel.symbol());
  }

 private:
  [[nodiscard]] std::string version() const {
    int major = 0;
    int minor = 0;
    rtc_("Version", &major, &minor);
    return fmt::format("{}.{}", major, minor);
  }

  Rtc rtc_{load_runtime(Api::cuda,
                        {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"}),
           "nvrtc"};
  std::string architecture_;
};

}  // namespace

std::unique_ptr<Compiler> make_compiler(Api api, const std::string& architecture) {
  if (api == Api::hip) return std::make_unique<Hiprtc>(architecture);
  return std::make_unique<Nvrtc>(architecture);
}

}  // namespace hwquirk::gpu
