// The parts of an identity that the tree does not give. None covers the path of the run's own folder, `scratch`, so
// that two runs of one commit agree.
#pragma once

#include <functional>
#include <string>

#include "orchestrator/verify/committed_checks.hpp"
#include "sandbox/executors/executor_setup.hpp"

namespace assay {

/// Covers the setup, the programs that the checks name, node and npm, and what the profile's tools print. `run` runs a
/// command in the setup. Throws `UsageError` if a tool fails.
Digest toolchain_fingerprint(const CommittedChecks& checks, const ExecutorSetup& setup, const std::string& scratch,
                             const RunStep& run);

/// Covers every variable that a check is given. Values from outside the base environment go under the key, which is
/// asked for only if there are any, so that a receipt cannot be used to test guesses at them.
Digest environment_fingerprint(const CommittedChecks& checks, const Environment& given, const std::string& scratch,
                               const std::function<std::string()>& local_key);

/// Bytes that differ whenever two checks could run or be read differently.
std::string check_definition(const Plan& plan, JobIndex check);

}  // namespace assay
