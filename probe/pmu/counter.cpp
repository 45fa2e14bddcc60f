#include "probe/pmu/counter.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <cstring>

#include "probe/runner/reporter.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

constexpr std::size_t sample_pages = 4;

std::function<void()> looping(void (*loop)(std::uint64_t), std::int64_t turns) {
  return [=] { loop(static_cast<std::uint64_t>(turns)); };
}

}  // namespace

perf_event_attr event_attributes(std::uint32_t type, std::uint64_t config) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = type;
  attributes.config = config;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.disabled = 1;
  attributes.pinned = 1;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  attributes.exclude_guest = 1;  // Apple's PMU driver insists on it.
  return attributes;
}

Counter::Counter(perf_event_attr attributes, const Counter* leader) {
  if (leader != nullptr) attributes.pinned = attributes.disabled = 0;
  const long number = syscall(SYS_perf_event_open, &attributes, 0, -1,
                              leader != nullptr ? leader->descriptor() : -1, PERF_FLAG_FD_CLOEXEC);
  refusal_ = number < 0 ? errno : 0;
  file_ = Descriptor(static_cast<int>(number));
  if (refusal_ == EMFILE || refusal_ == ENFILE || refusal_ == ENOMEM || refusal_ == EBUSY) {
    throw CannotMeasure{transient("perf_event_open: " + error_text(refusal_))};
  }
}

void Counter::enable() const { ioctl(descriptor(), PERF_EVENT_IOC_ENABLE, 0); }
void Counter::disable() const { ioctl(descriptor(), PERF_EVENT_IOC_DISABLE, 0); }
void Counter::enable_for_one_overflow() const { ioctl(descriptor(), PERF_EVENT_IOC_REFRESH, 1); }

bool Counter::set_period(std::uint64_t period) const {
  return ioctl(descriptor(), PERF_EVENT_IOC_PERIOD, &period) == 0;
}

void Counter::send_overflows_as(int signal) const {
  const f_owner_ex thread{F_OWNER_TID, static_cast<pid_t>(syscall(SYS_gettid))};
  if (fcntl(descriptor(), F_SETOWN_EX, &thread) != 0 ||
      fcntl(descriptor(), F_SETSIG, signal) != 0 || fcntl(descriptor(), F_SETFL, O_ASYNC) != 0) {
    throw CannotMeasure{lasting("overflow signals cannot be requested: " + error_text(errno))};
  }
}

std::optional<Reading> Counter::try_read() const {
  Reading reading;
  // A pinned event that found no counter reads as end of file.
  if (::read(descriptor(), &reading, sizeof reading) != sizeof reading) return std::nullopt;
  return reading;
}

Reading Counter::reading() const { return try_read().value_or(Reading{}); }

std::int64_t Counter::read() const {
  if (const auto reading = try_read(); reading && reading->running_ns == reading->enabled_ns)
    return reading->count;
  throw CannotMeasure{transient(refusal_ != 0 ? "perf_event_open: " + error_text(refusal_)
                                              : "another user of the PMU took the counter away")};
}

// Not inlined: two copies of the code around the work could differ by an instruction.
[[gnu::noinline]] std::int64_t Counter::count(const std::function<void()>& work) const {
  const auto before = read();
  enable();
  work();
  disable();
  return read() - before;
}

std::vector<std::int64_t> Counter::counts(std::int64_t runs,
                                          const std::function<void()>& work) const {
  std::vector<std::int64_t> all(static_cast<std::size_t>(runs) + 1);
  for (auto& one : all) one = count(work);
  return {all.begin() + 1, all.end()};
}

std::int64_t Counter::count_loop_once(void (*loop)(std::uint64_t), std::int64_t turns) const {
  return count(looping(loop, turns));
}

LoopRuns Counter::count_loop(void (*loop)(std::uint64_t), std::int64_t turns,
                             std::int64_t runs) const {
  return {turns, counts(runs, looping(loop, turns))};
}

Counter hold_pmu() {
  return Counter(event_attributes(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES));
}

SampleBuffer::SampleBuffer(const Counter& counter)
    : page_bytes_(static_cast<std::size_t>(getpagesize())) {
  void* const address = mmap(nullptr, (1 + sample_pages) * page_bytes_, PROT_READ | PROT_WRITE,
                             MAP_SHARED, counter.descriptor(), 0);
  if (address != MAP_FAILED)
    page_ = static_cast<perf_event_mmap_page*>(address);  // NOLINT(*-int-to-ptr)
}

SampleBuffer::~SampleBuffer() {
  if (page_ != nullptr) munmap(page_, (1 + sample_pages) * page_bytes_);
}

std::vector<perf_event_header> SampleBuffer::samples() const {
  std::vector<perf_event_header> found;
  if (page_ == nullptr) return found;
  const auto* const data = reinterpret_cast<const char*>(page_) + page_bytes_;
  const auto end = std::min<std::uint64_t>(__atomic_load_n(&page_->data_head, __ATOMIC_ACQUIRE),
                                           sample_pages * page_bytes_);
  perf_event_header header{};
  for (std::size_t at = 0; at + sizeof header <= end;
       at += std::max<std::size_t>(header.size, sizeof header)) {
    std::memcpy(&header, data + at, sizeof header);
    if (header.type == PERF_RECORD_SAMPLE) found.push_back(header);
  }
  return found;
}

}  // namespace hwquirk
