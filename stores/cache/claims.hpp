// Which jobs of a workspace some run is at.
//
// A claim is a lock on a few bytes of the workspace's root folder. So it needs no file, holds between runs with
// different caches, and ends with a crash; and any number of claims take one descriptor. Its length is the holder's
// process id.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "support/descriptor.hpp"

namespace assay {

struct OtherRun {
  pid_t process = 0;
  bool is_stopped = false;  ///< As by Ctrl-Z.
};

class Claims {
 public:
  explicit Claims(const std::string& root);

  /// Gives the run that has it, if any. Never waits. On a file system without locks it always succeeds.
  [[nodiscard]] std::optional<OtherRun> take(const std::string& job) const;
  void release(const std::string& job) const;

 private:
  Descriptor root_;
};

}  // namespace assay
