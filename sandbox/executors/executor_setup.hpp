// Where a profile's checks run: on this machine, in an activated environment, or in containers.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "jobs/job.hpp"
#include "sandbox/executors/secret_mask.hpp"
#include "sandbox/program.hpp"

namespace assay {

class Executor;

struct ExecutorSetup {
  std::shared_ptr<Executor> executor;
  Environment environment;             ///< What every check starts from.
  std::string platform;                ///< "linux/amd64".
  std::vector<std::string> toolchain;  ///< What pins the executor itself: a lock's digest, a version, an image's ID.
  Environment script_programs;         ///< By name, the paths of the package manager and of Node there.
  SecretMask mask;                     ///< For the values of `pass_env`.
  bool has_local_programs = true;      ///< Whether the programs that checks name are files that we can read.
};

/// Runs a step of the set-up on this machine to its end, supervised like a check, since it may take minutes. Throws an
/// `Error` if it cannot be started, or is interrupted.
using RunStep = std::function<ProgramResult(const Arguments& argv, const Environment& environment)>;

}  // namespace assay
