// A private temporary folder. A compiler that dies leaves its files there, and not in /tmp.
#pragma once

#include <string>

namespace hwquirk {

// While one lives, it is the TMPDIR of this process and its children.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

 private:
  std::string outer_;
};

// Of the live one. Throws CannotMeasure if it could not be made.
std::string scratch_folder();

// Throws CannotMeasure if a compiler would find no room there, and so fail through no fault.
void require_scratch_space();

// Safe in a signal handler.
void remove_scratch_folder();

}  // namespace hwquirk
