// Cheap signs that a file, a library or a setting has changed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hwquirk {

// Paths and variables may hold user names or secrets, so only their digest is kept.
std::string concealed(std::string_view text);

// Packages keep a file's size and time, so equal installs on two machines agree.
std::string file_stamp(const std::string& path);

// The sorted paths of the entries whose names have this start and end.
std::vector<std::string> files_in(std::string_view folder, std::string_view prefix,
                                  std::string_view suffix = {});

// The settings whose "NAME=value" has one of these starts.
std::string variables(const std::vector<std::string_view>& prefixes);

// Every copy that the loader could pick, found without loading one.
class LibraryFinder {
 public:
  LibraryFinder();

  [[nodiscard]] std::string stamps(std::string_view name) const;
  // Of all whose names start so. The extra folders are searched too.
  [[nodiscard]] std::string family_stamps(std::string_view prefix,
                                          const std::vector<std::string>& extra_folders) const;

 private:
  [[nodiscard]] std::string cached_stamps(std::string_view part_of_path) const;

  std::vector<std::string_view> folders_;
  std::string cache_;
};

}  // namespace hwquirk
