// What the HIP or CUDA compiler makes of the kernels. None of this needs the GPU.
#include "probe/gpu/compiler.hpp"

#include "probe/gpu/analysis/compiled_code.hpp"
#include "probe/gpu/analysis/teams.hpp"
#include "probe/gpu/check.hpp"

namespace hwquirk::gpu {
namespace {

constexpr std::array launch_bounds{128, 256, 512, 1024};

const Compiler& working_compiler(const Device& device, const Reporter& out) {
  const auto& compiles = out.earlier("kernel.compiles");
  if (!compiles.value) throw CannotMeasure{compiles.unknown};
  if (compiles.value != Value(true))
    throw CannotMeasure{lasting("even a trivial kernel does not compile")};
  return device.compiler();
}

Kernel bounded(TeamKernel kind, int bound) {
  return {fmt::format("{}-LAUNCH_BOUND={}", kernel_of(kind).variant, bound)};
}

void measure_registers(Device& device, const Reporter& out) {
  const auto& compiler = working_compiler(device, out);
  std::vector<Kernel> kernels;
  for (const auto kind : team_classes) {
    for (const int bound : launch_bounds) kernels.push_back(bounded(kind, bound));
  }
  const auto program = compiler.compile(kernels);
  for (const auto kind : team_classes) {
    int spill_free = 0;
    for (const int bound : launch_bounds) {
      const auto code = compiler.inspect(program, bounded(kind, bound));
      out.report(fact_id("compiler.{}_registers_at_{}", name_of(kind), bound),
                 measured(code.registers));
      out.report(fact_id("compiler.{}_spills_at_{}", name_of(kind), bound), measured(code.spills));
      if (code.spills == 0) spill_free = bound;  // A smaller bound may spill, to run more teams.
    }
    out.report(fact_id("compiler.{}_spill_free_team", name_of(kind)), measured(spill_free));
  }
}

void measure_lowerings(Device& device, const Reporter& out) {
  const auto& compiler = working_compiler(device, out);
  struct Subject {
    FactId id;
    Kernel kernel;
    FactRecord (*judge)(const CompiledKernel&);
  };
  std::vector<Subject> subjects;
  for (const auto type : {AtomicType::f32, AtomicType::f64}) {
    const auto name = name_of(type);
    subjects.push_back({fact_id("compiler.sqrt_{}_lowering", name),
                        {fmt::format("math-{}-ONLY=MATH_SQRT", name)},
                        root_lowering});
    subjects.push_back({fact_id("compiler.rsqrt_{}_lowering", name),
                        {fmt::format("math-{}-ONLY=MATH_RSQRT", name)},
                        root_lowering});
    const AtomicCase add{AtomicOp::add, type};
    if (!device.offers(add)) continue;
    subjects.push_back(
        {fact_id("compiler.atomic_add_{}_lowering", name), add.kernel(), atomic_lowering});
    if (device.api() != Api::hip) continue;
    const AtomicCase unsafe{AtomicOp::add, type, Memory::global, Flavour::unsafe};
    subjects.push_back({fact_id("compiler.unsafe_atomic_add_{}_lowering", name), unsafe.kernel(),
                        atomic_lowering});
  }
  std::vector<Kernel> kernels;
  for (const auto& subject : subjects) kernels.push_back(subject.kernel);
  const auto program = compiler.compile(kernels);
  for (const auto& [id, kernel, judge] : subjects)
    out.report(id, judge(compiler.inspect(program, kernel)));
  throw CannotMeasure{lasting("the architecture has no such atomic")};
}

void measure_wide_types(Device& device, const Reporter& out) {
  const auto& compiler = working_compiler(device, out);
  const auto compiles = [&](const char* what, const Kernel& kernel) {
    return attempt_to_compile(out, what, [&] {
      static_cast<void>(compiler.compile({&kernel, 1}));
      return measured(true);
    });
  };
  out.report("compiler.cas_128_links",
             compiles("128-bit CAS", AtomicCase{AtomicOp::cas, AtomicType::complex_f64}.kernel()));
  const auto whole = compiles("int128", {"integers-wide"});
  out.report("compiler.int128_links", whole);
  out.report("compiler.int128_multiply_links",
             whole.value == Value(true)
                 ? whole
                 : compiles("int128 multiply", {"integers-wide-multiply_only"}));
}

const GpuCheck registers_check("compiler.registers", measure_registers);
const GpuCheck lowerings_check("compiler.lowerings", measure_lowerings);
const GpuCheck wide_types_check("compiler.wide_types", measure_wide_types);

}  // namespace
}  // namespace hwquirk::gpu
