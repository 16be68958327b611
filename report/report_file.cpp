#include "report/report_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// The error that writing would meet, or 0.
int obstacle_to_report(const std::string& path) {
  std::string nearest = path;
  struct stat status{};
  while (::stat(nearest.c_str(), &status) != 0) {
    if (errno != ENOENT) {
      return errno;
    }
    nearest = std::string(parent_path(nearest));
  }

  if (path.ends_with('/') || (nearest == path && S_ISDIR(status.st_mode))) {
    return EISDIR;
  }
  return ::access(nearest.c_str(), W_OK) == 0 ? 0 : errno;
}

}  // namespace

ReportFile::ReportFile(const std::string& path) : path_(path.starts_with('/') ? path : current_folder() + '/' + path) {
  if (const int code = obstacle_to_report(path_); code != 0) {
    throw UsageError("{}", SystemError(code, "cannot write " + printable(path)).what());
  }
}

void ReportFile::write(std::string_view document) const {
  make_folders(std::string(parent_path(path_)));
  write_file(path_, document);
}

}  // namespace assay
