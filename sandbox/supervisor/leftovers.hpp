// Decides how long to wait for the processes that a job's first process has left behind.
//
// The `xz` of `tee >(xz > out)` must finish, and a daemon must not hold up the run. From outside the two can look
// alike, so what may be at work gets a short time, and only what is seen to work through the end of its input gets
// more.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "sandbox/supervisor/descendants.hpp"

namespace assay {

class Leftovers {
 public:
  /// Looks at them, and says whether to wait and look again. The time counts from this object's making.
  bool deserve_time();

  /// The regular files that they had open for writing at the latest look.
  [[nodiscard]] std::vector<std::string> open_files() const { return {files_.begin(), files_.end()}; }

 private:
  Instant start_ = Instant::clock::now();
  Instant last_finishing_;
  bool seemed_idle_ = false;
  std::set<std::string> files_;
};

}  // namespace assay
