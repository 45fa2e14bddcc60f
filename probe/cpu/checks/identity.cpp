#include <gnu/libc-version.h>
#include <sys/utsname.h>

#include "probe/cpu/check.hpp"
#include "probe/cpu/processors.hpp"
#include "quirks/linux/container.hpp"

namespace hwquirk {
namespace {

FactRecord text_or_unknown(std::string_view text, const char* reason) {
  return text.empty() ? unmeasured(lasting(reason)) : measured(text);
}

void report_processor(const CpuIdentity& cpu, const Reporter& out) {
  ProcessorNames names;
  std::string name = cpu.name;
  if (const auto& signature = cpu.signature) {
    out.report("cpu.family", measured(signature->family));
    out.report("cpu.model", measured(signature->model));
    out.report("cpu.stepping", measured(signature->stepping));
    names = name_processor(cpu.vendor, *signature);
    if (names.vendor.empty()) {
      names.vendor = cpu.vendor.empty() ? fmt::format("{:#04x}", signature->family) : cpu.vendor;
    }
    if (name.empty()) {
      name = names.vendor + ' ' +
             (names.microarchitecture.empty() ? fmt::format("{:#x}", signature->model)
                                              : names.microarchitecture);
    }
  }
  out.report("device.name", text_or_unknown(name, "the CPU gives no name"));
  out.report("device.vendor", text_or_unknown(names.vendor, "the CPU names no vendor"));
  out.report(
      "cpu.microarchitecture",
      text_or_unknown(names.microarchitecture, "this CPU is not in the table of processors"));
  out.report("cpu.microcode", text_or_unknown(cpu.microcode, "the kernel does not show it"));
  out.report("cpu.hypervisor",
             text_or_unknown(cpu.hypervisor, "nothing here shows whether there is one"));
}

void measure_identity(const Machine& machine, const Reporter& out) {
  utsname system{};
  uname(&system);
  const Value release(static_cast<const char*>(system.release));
  out.report("device.driver", measured("linux"));
  out.report("device.driver_version",
             release.fits(FactType::version)
                 ? measured(release)
                 : unmeasured(lasting("the kernel's release is no version")));
  out.report("device.software", measured(false));
  out.report("cpu.architecture", measured(static_cast<const char*>(system.machine)));
  out.report("cpu.container", text_or_unknown(container_kind(), "/proc is hidden"));
#ifdef __clang__
  out.report("toolchain.compiler", measured("clang " __clang_version__));
#else
  out.report("toolchain.compiler", measured("gcc " __VERSION__));
#endif
  out.report("toolchain.libc", measured(fmt::format("glibc {}", gnu_get_libc_version())));
  report_processor(machine.identity, out);
  if (!machine.identity.signature)
    throw CannotMeasure{lasting("there is no CPUID or MIDR to read")};
}

const CpuCheck identity_check("identity.device", measure_identity);

}  // namespace
}  // namespace hwquirk
