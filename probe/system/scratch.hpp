// A private temporary folder. A compiler that dies leaves its files there, and not in /tmp.
#pragma once

#include <sys/types.h>

#include <string>

#include "quirks/linux/descriptor.hpp"

namespace hwquirk {

// While one lives, it is the TMPDIR of this process and its children. It goes even after SIGKILL.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

 private:
  std::string outer_;
  std::string path_;  // Empty if it could not be made.
  Descriptor lifeline_;
  pid_t janitor_ = -1;
};

// Of the live one. Throws CannotMeasure if there is none.
std::string scratch_folder();

// Throws CannotMeasure if a compiler would find no room there, and so fail through no fault.
void require_scratch_space();

}  // namespace hwquirk
