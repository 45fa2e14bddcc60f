// The hwquirk query library. C++17. It reads manifests and never measures.
// Every function is safe to call before main and from any thread.
#ifndef HWQUIRK_HWQUIRK_HPP
#define HWQUIRK_HWQUIRK_HPP

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace hwquirk {

// A misspelt id, a wrong type, a bad selector or an unreadable manifest.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An unknown answer was read with no default.
class UnknownAnswer : public Error {
 public:
  using Error::Error;
};

enum class State { absent, present, unknown };
enum class Basis { none, measured, known, overridden };

// Dotted numbers of any length, compared number by number; missing ones count as 0.
class Version {
 public:
  explicit Version(std::string text);  // Throws Error unless the text starts with a digit.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] int compare(const Version& other) const;

  friend bool operator==(const Version& a, const Version& b) { return a.compare(b) == 0; }
  friend bool operator!=(const Version& a, const Version& b) { return a.compare(b) != 0; }
  friend bool operator<(const Version& a, const Version& b) { return a.compare(b) < 0; }
  friend bool operator<=(const Version& a, const Version& b) { return a.compare(b) <= 0; }
  friend bool operator>(const Version& a, const Version& b) { return a.compare(b) > 0; }
  friend bool operator>=(const Version& a, const Version& b) { return a.compare(b) >= 0; }

 private:
  std::string text_;
};

// Neither Verdict nor Fact converts to bool, so that unknown cannot pass for false.
struct Verdict {
  State state = State::unknown;
  Basis basis = Basis::none;
  std::string reason;
  bool transient = false;  // Unknown for now (load); a later probe may decide it.

  [[nodiscard]] bool present() const {
    if (state == State::unknown) throw UnknownAnswer(reason);
    return state == State::present;
  }
  [[nodiscard]] bool present_or(bool if_unknown) const {
    return state == State::unknown ? if_unknown : state == State::present;
  }
};

template <class T>
class Fact {
 public:
  [[nodiscard]] bool known() const { return value_.has_value(); }
  [[nodiscard]] T value() const {
    if (!value_) throw UnknownAnswer(reason_);
    return *value_;
  }
  [[nodiscard]] T value_or(T if_unknown) const { return value_.value_or(std::move(if_unknown)); }
  // The search stopped at a cap: the true value may be larger.
  [[nodiscard]] bool at_least() const { return at_least_; }
  // Why the fact is unknown, and whether a later probe may decide it.
  [[nodiscard]] const std::string& reason() const { return reason_; }
  [[nodiscard]] bool transient() const { return transient_; }

 private:
  friend class Manifest;
  Fact() = default;

  std::optional<T> value_;
  std::string reason_;
  bool at_least_ = false;
  bool transient_ = false;
};

namespace detail {
class Source;
}

// Immutable, and cheap to copy.
class Manifest {
 public:
  [[nodiscard]] static Manifest load(const std::string& path);

  // The file named by HWQUIRK_MANIFEST, else the cached probe of this machine and job. It is
  // chosen once per process. With neither, found() is false and every answer is unknown.
  [[nodiscard]] static Manifest current();

  [[nodiscard]] bool found(std::string_view device = "cpu") const;

  // `device` is a device (vulkan0), an API (hip), "gpu" or "all".
  [[nodiscard]] Verdict has(std::string_view quirk, std::string_view device = "cpu") const;

  // T is the fact's declared type: bool, std::int64_t, std::string or Version.
  template <class T>
  [[nodiscard]] Fact<T> get(std::string_view fact, std::string_view device = "cpu") const {
    Fact<T> answer;
    read(fact, device, answer);
    return answer;
  }

  // Why a test should be skipped, if it should: the quirk is present, or the need is false or
  // lastingly unknown. A need is a fact, or a comparison such as "team.max_size>=512".
  [[nodiscard]] std::optional<std::string> skip_if(std::string_view quirk,
                                                   std::string_view device = "cpu") const;
  [[nodiscard]] std::optional<std::string> skip_unless(std::string_view need,
                                                       std::string_view device = "cpu") const;

 private:
  explicit Manifest(std::shared_ptr<const detail::Source> source) : source_(std::move(source)) {}
  [[nodiscard]] const detail::Source& source(std::string_view device) const;
  void read(std::string_view fact, std::string_view device, Fact<bool>& answer) const;
  void read(std::string_view fact, std::string_view device, Fact<std::int64_t>& answer) const;
  void read(std::string_view fact, std::string_view device, Fact<std::string>& answer) const;
  void read(std::string_view fact, std::string_view device, Fact<Version>& answer) const;
  template <class T>
  void read_as(std::string_view fact, std::string_view device, Fact<T>& answer) const;

  std::shared_ptr<const detail::Source> source_;  // Null stands for the cache.
};

}  // namespace hwquirk

#endif
