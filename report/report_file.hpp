// A file that a report goes to when the run ends.
#pragma once

#include <string>
#include <string_view>

namespace assay {

class ReportFile {
 public:
  /// Throws `UsageError` now if the file could not be written later. It changes nothing on the disk.
  explicit ReportFile(const std::string& path);

  /// Creates any folders that are missing.
  void write(std::string_view document) const;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace assay
