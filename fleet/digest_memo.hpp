// Remembers what files hold, which saves reading the same compiler for every job. Safe on any thread.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "cache/disk/disk.hpp"

namespace assay {

class DigestMemo {
 public:
  /// As `Access::content` has it, for the file or link with that status. Nothing if it cannot be read.
  std::optional<Digest> content_of(const std::string& path, const FileStatus& status);

  std::string save();
  void load(std::string_view saved);

 private:
  struct Known {
    Stamp stamp = no_stamp;
    Digest content;
  };

  std::mutex mutex_;
  std::map<std::string, Known> known_;
};

}  // namespace assay
