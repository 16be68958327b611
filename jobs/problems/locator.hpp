// Finds the file that a tool means by the name that it printed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jobs/problems/rules.hpp"

namespace assay {

class FileLocator {
 public:
  FileLocator(std::string root, std::string_view dir);

  /// Follows the "Entering directory" and "Leaving directory" lines of make and Ninja.
  void read(std::string_view line);

  /// From the workspace root if it lies inside, else absolute. A relative name starts at the first likely folder that
  /// holds such a file, and failing that at the matcher's own.
  [[nodiscard]] std::string locate(const Matcher& matcher, std::string_view name) const;

 private:
  [[nodiscard]] std::vector<std::string> likely_folders(const Matcher& matcher, const std::string& own) const;

  std::string root_;
  std::string dir_;  ///< Absolute.

  // Oldest first. One that was left is still likely, since the line that says so comes on the other stream.
  std::vector<std::string> entered_;
  std::vector<std::string> left_;
};

}  // namespace assay
