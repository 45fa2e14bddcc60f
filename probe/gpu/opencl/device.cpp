// Builds and launches kernels through OpenCL 1.2. The process's end frees what is long-lived.
#include <algorithm>

#include "probe/gpu/analysis/driver_text.hpp"
#include "probe/gpu/analysis/identity.hpp"
#include "probe/gpu/opencl/adapter.hpp"
#include "probe/system/scratch.hpp"

namespace hwquirk::gpu {
namespace {

using opencl::check;
using opencl::created;
using opencl::info_text;
using opencl::loader_function;

struct Release {
  void operator()(cl_mem buffer) const { CL(ReleaseMemObject)(buffer); }
  void operator()(cl_event event) const { CL(ReleaseEvent)(event); }
};
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

bool needs_opencl_2(const Kernel& kernel) {
  const auto& name = kernel.variant;
  return name.starts_with("subgroup") || name.starts_with("clock") || name.ends_with("-add") ||
         name.ends_with("-minmax");
}

class OpenClDevice final : public Device {
 public:
  explicit OpenClDevice(cl_device_id handle) : adapter_(handle) {}

  [[nodiscard]] Api api() const override { return Api::opencl; }
  [[nodiscard]] std::string name() const override { return adapter_.text(CL_DEVICE_NAME); }
  [[nodiscard]] Facts identity() const override { return adapter_.identity(); }
  [[nodiscard]] bool is_vega() const override { return names_a_vega(name()); }
  [[nodiscard]] Limits limits() const override { return adapter_.limits(); }
  [[nodiscard]] bool offers(Feature feature) const override { return adapter_.offers(feature); }
  [[nodiscard]] bool offers(const AtomicCase& atomic) const override {
    return adapter_.offers(atomic);
  }

  [[nodiscard]] TimestampFormat timestamp_format() const override {
    return {.resolution_ns = static_cast<double>(
                adapter_.info<std::size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION))};
  }

  void expect(std::span<const Kernel> kernels) override {
    const auto text = program_text(kernels, Api::opencl);
    const char* source = text.c_str();
    auto* const device = adapter_.handle();
    auto* const program = CL_CREATE(ProgramWithSource, context(), 1U, &source, nullptr);
    const bool modern = std::ranges::any_of(kernels, needs_opencl_2);
    const auto result = CL(BuildProgram)(
        program, 1, &device, modern ? adapter_.language_option() : "", nullptr, nullptr);
    if (result == CL_BUILD_PROGRAM_FAILURE) {
      require_scratch_space();
      throw DoesNotCompile(first_error(info_text(CL(GetProgramBuildInfo), program, device,
                                                 cl_program_build_info{CL_PROGRAM_BUILD_LOG})));
    }
    check(result, "clBuildProgram");
    for (const auto& kernel : kernels) {
      auto* const handle = CL_CREATE(Kernel, program, kernel.symbol().c_str());
      std::size_t team_size = 0;
      cl_ulong own_shared_bytes = 0;  // Before any argument adds to it.
      CL_TRY(GetKernelWorkGroupInfo, handle, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof team_size,
             &team_size, nullptr);
      CL_TRY(GetKernelWorkGroupInfo, handle, device, CL_KERNEL_LOCAL_MEM_SIZE,
             sizeof own_shared_bytes, &own_shared_bytes, nullptr);
      auto allowed = limits();
      allowed.team_size = std::min(allowed.team_size, static_cast<std::int64_t>(team_size));
      allowed.shared_bytes -= static_cast<std::int64_t>(own_shared_bytes);
      kernels_[kernel] = {handle, allowed};
    }
  }

  void build(const Kernel& kernel) override { built(kernel); }
  Limits limits_of(const Kernel& kernel) override { return built(kernel).limits; }

  void run(const Launch& launch, Buffers& buffers) override {
    const auto parts = buffers.bytes();
    const std::array memory{allocate(parts[0], Memory::global),
                            allocate(parts[1], launch.cell_memory)};
    wait_for(enqueue(launch, memory[0].get(), memory[1].get()).get());
    for (const std::size_t i : {0U, 1U}) {
      CL_TRY(EnqueueReadBuffer, queue_, memory.at(i).get(), CL_TRUE, 0, parts.at(i).size(),
             parts.at(i).data(), 0, nullptr, nullptr);
    }
  }

  // Only the ends are taken: some drivers start a command before the last one has ended.
  std::vector<std::uint64_t> timestamps(const Launch& launch, std::uint32_t count) override {
    std::array<std::byte, 16> zeros{};
    if (!spare_) spare_ = allocate(zeros, Memory::global);
    std::vector<Owned<cl_event>> events;
    for (std::uint32_t i = 0; i < count; ++i)
      events.push_back(enqueue(launch, spare_.get(), spare_.get()));
    std::vector<std::uint64_t> stamps;
    for (const auto& event : events) {
      wait_for(event.get());
      CL_TRY(GetEventProfilingInfo, event.get(), CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
             &stamps.emplace_back(), nullptr);
    }
    return stamps;
  }

 private:
  struct Built {
    cl_kernel handle;
    Limits limits;
  };

  cl_context context() {
    if (queue_ != nullptr) return context_;
    auto* const device = adapter_.handle();
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM,
        reinterpret_cast<cl_context_properties>(adapter_.info<cl_platform_id>(CL_DEVICE_PLATFORM)),
        0};
    open_device([&] {
      context_ = CL_CREATE(Context, properties.data(), 1U, &device, nullptr, nullptr);
      queue_ = CL_CREATE(CommandQueue, context_, device,
                         cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
    });
    return context_;
  }

  const Built& built(const Kernel& kernel) {
    if (!kernels_.contains(kernel)) expect({&kernel, 1});
    return kernels_.at(kernel);
  }

  Owned<cl_mem> allocate(std::span<std::byte> content, Memory memory) {
    const cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR |
                               (memory == Memory::host ? CL_MEM_ALLOC_HOST_PTR : 0);
    return Owned<cl_mem>(CL_CREATE(Buffer, context(), flags, content.size(), content.data()));
  }

  Owned<cl_event> enqueue(const Launch& launch, cl_mem words, cl_mem cells) {
    auto* const kernel = built(launch.kernel).handle;
    cl_uint index = 0;
    for (auto* const buffer : {words, cells})
      CL_TRY(SetKernelArg, kernel, index++, sizeof(cl_mem), &buffer);
    for (const auto argument : launch.args)
      CL_TRY(SetKernelArg, kernel, index++, sizeof argument, &argument);
    CL_TRY(SetKernelArg, kernel, index, launch.shared_bytes, nullptr);
    const std::size_t local = launch.team_size;
    const std::size_t global = local * launch.teams;
    cl_event event{};
    CL_TRY(EnqueueNDRangeKernel, queue_, kernel, 1, nullptr, &global, &local, 0, nullptr, &event);
    return Owned<cl_event>(event);
  }

  // OpenCL has no word for a lost device. A kernel that was accepted and then failed is the
  // nearest.
  static void wait_for(cl_event event) {
    const auto waited = CL(WaitForEvents)(1, &event);
    cl_int status = CL_COMPLETE;
    CL(GetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    if (status >= 0) status = waited;
    if (status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
        status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
      check(status, "a kernel");
    if (status < 0) throw DeviceLost{fmt::format("a kernel ended with error {}", status)};
  }

  opencl::Adapter adapter_;
  cl_context context_{};
  cl_command_queue queue_{};
  Owned<cl_mem> spare_;
  std::map<Kernel, Built> kernels_;
};

}  // namespace

Devices opencl_devices() {
  Devices devices;
  for (auto* const handle : opencl::device_handles())
    devices.push_back(std::make_unique<OpenClDevice>(handle));
  return devices;
}

}  // namespace hwquirk::gpu
