// What an executor is asked to run, and how it ended.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/job.hpp"
#include "sandbox/observation.hpp"

namespace assay {

struct Launch {
  const Job* job = nullptr;  ///< Whom it is for. What to run is below: a service's probe has its own `argv`.
  Arguments argv;            ///< The program is looked up in the `PATH` of `env`.
  std::string root;
  std::string dir;  ///< From the root.
  Environment env;  ///< All of it.
  bool observe = false;
  bool terminal = false;  ///< Its two streams are terminals (never controlling ones), so that it keeps its colours.

  /// Descriptors, open during `start`, that stay open until its last process has gone, even if we die. It never sees
  /// them. For locks that `flock` has taken.
  std::vector<int> leases;
};

struct Exit {
  int code = 0;                            ///< 128+N after signal N.
  std::string error;                       ///< If not empty, it could not be run or was lost, and `code` means nothing.
  std::optional<Observation> observation;  ///< Present if asked for.
  std::vector<std::string> cut_short;      ///< Files that a leftover process was writing when it had to be ended.
  bool lost = false;  ///< With an `error`: its machine went away, it changed nothing here, and another could run it.

  static auto fields(auto& self, auto visit) { return visit(self.code, self.error, self.observation, self.cut_short); }
};

}  // namespace assay
