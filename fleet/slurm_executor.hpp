// Runs jobs as steps of one Slurm allocation, on nodes that need neither the workspace nor Assay beforehand.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/executor.hpp"

namespace asio {
class io_context;
}

namespace assay {

struct SlurmOptions {
  std::string root;          ///< That of every launch.
  std::string cache_folder;  ///< Does not travel, if it lies in the workspace. Nor does `.assay`.
  unsigned slots = 1;        ///< The most CPUs to ask for.

  /// Patterns for those of Slurm's variables that a job without `cache` gets. One with it has its own `pass_env`.
  std::vector<std::string> pass_env{"*"};
};

/// Among `jobs`, services and those that use one run on this machine. Nothing is asked of Slurm until another starts.
/// It must go before the context does, and then frees what it took.
std::unique_ptr<Executor> make_slurm_executor(asio::io_context& context, const std::vector<Job>& jobs,
                                              SlurmOptions options);

/// The CPUs of the allocation that this process runs in, if it does.
std::optional<unsigned> allocated_cpus();

}  // namespace assay
