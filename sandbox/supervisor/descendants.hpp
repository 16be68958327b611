// A subreaper's children and descendants: hearing of their exits, and finding them.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <vector>

#include "support/descriptor.hpp"

namespace assay {

using Instant = std::chrono::steady_clock::time_point;

/// How long a job has between TERM and KILL, and how long we keep trying to KILL what does not die.
inline constexpr std::chrono::seconds termination_grace{5};

/// Makes this process the one that orphans among its descendants are given to. SIGCHLD must be blocked.
class ChildEvents {
 public:
  ChildEvents();

  /// Readable when there may be something to wait for.
  [[nodiscard]] int descriptor() const { return signals_.get(); }

  /// To be called before waiting, so that no later event is missed.
  void acknowledge() const;

 private:
  Descriptor signals_;
};

struct Relative {
  pid_t id = 0;
  pid_t group = 0;
};

/// All our descendants, less the children that `spared` names and theirs. It reads all of /proc, so no job that ends
/// tidily ever comes here.
std::vector<Relative> find_descendants(const std::function<bool(pid_t)>& spared = {});

}  // namespace assay
