// The pieces that the summary, the report and explanations share.
#pragma once

#include <string>
#include <vector>

#include "quirks/manifest.hpp"

namespace hwquirk {

class Page {
 public:
  static constexpr std::size_t width = 80;

  // The text is wrapped at blanks, and hangs under its own start.
  void add(std::string_view label, std::string_view text = {});
  void add_blank() { text_ += '\n'; }

  [[nodiscard]] std::size_t lines() const;
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

struct QuirkOnDevice {
  const QuirkId* id;
  const QuirkText* text;
  const VerdictRecord* record;
};

// Worst first.
std::vector<QuirkOnDevice> quirks_in_state(const ManifestData& manifest, const DeviceRecord& device,
                                           State state);

std::string device_heading(const DeviceId& id, const DeviceRecord& device);
void add_apis_without_devices(Page& page, const ManifestData& manifest);
std::string fact_with_evidence(const FactRecord& fact);
void add_fact(Page& page, std::string_view indent, const FactId& id, const FactRecord& fact);
void add_verdict(Page& page, const VerdictRecord& record, const DeviceRecord& device);
void add_advice(Page& page, const QuirkText& quirk);

}  // namespace hwquirk
