#include "fleet/slurm_executor.hpp"

#include <cstdlib>
#include <numeric>
#include <set>

#include "fleet/slurm/remote_process.hpp"
#include "sandbox/local_executor.hpp"
#include "stores/cache/cache_store.hpp"
#include "support/paths.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Services, and the jobs that need one directly or through groups.
std::set<std::string> names_of_local_jobs(const std::vector<Job>& jobs) {
  std::set<std::string> names;
  for (const Job& job : jobs) {
    const auto brings_a_service = [&](JobIndex need) {
      return jobs[need].service || (jobs[need].is_group() && names.contains(jobs[need].name));
    };
    if (job.service || std::ranges::any_of(job.needs, brings_a_service)) {
      names.insert(job.name);
    }
  }
  return names;
}

std::vector<std::string> paths_that_stay(const SlurmOptions& options) {
  std::vector<std::string> paths{".assay"};
  const bool is_root = options.cache_folder == options.root;
  const std::string folder = is_root ? CacheStore::versioned(options.cache_folder) : options.cache_folder;
  if (const auto cache = path_below(options.root, folder)) {
    paths.emplace_back(*cache);
  }
  return paths;
}

Duration node_timeout() {
  const char* given = std::getenv("ASSAY_NODE_TIMEOUT");
  const std::string_view text = given != nullptr && *given != '\0' ? given : "30";

  const std::uint64_t seconds = whole_number(text, UINT16_MAX).value_or(0);
  if (seconds < 2) {
    throw UsageError("ASSAY_NODE_TIMEOUT is {}, and must be a number of seconds from 2 to 65535", printable(text));
  }
  return std::chrono::seconds(seconds);
}

class SlurmExecutor final : public Executor {
 public:
  SlurmExecutor(asio::io_context& context, const std::vector<Job>& jobs, SlurmOptions options)
      : context_(context),
        options_(std::move(options)),
        local_(make_local_executor(context)),
        local_jobs_(names_of_local_jobs(jobs)) {
    for (const Job& job : jobs) {
      if (!job.is_group() && !local_jobs_.contains(job.name)) {
        all_cpus_ += cpus_of(job);
        most_cpus_ = std::max(most_cpus_, cpus_of(job));
      }
    }
  }

  std::unique_ptr<Process> start(Launch launch) override {
    if (launch.job != nullptr && local_jobs_.contains(launch.job->name)) {
      return local_->start(std::move(launch));
    }

    try {
      return start_remote_process(context_, remote(), remote_job_for(launch));
    } catch (const std::exception& error) {
      return failed_process(error.what());
    }
  }

 private:
  [[nodiscard]] unsigned cpus_of(const Job& job) const { return std::min(job.cpus, options_.slots); }

  RemoteContext& remote() {
    if (!remote_) {
      raise_descriptor_limit();
      const AllocationRequest request{std::clamp(all_cpus_, 1U, options_.slots), most_cpus_, node_timeout_};
      remote_ = std::make_unique<RemoteContext>(options_.root, paths_that_stay(options_), request);
    }
    return *remote_;
  }

  [[nodiscard]] RemoteJob remote_job_for(const Launch& launch) const {
    RemoteJob remote{.name = launch.job != nullptr ? launch.job->name : launch.argv.at(0),
                     .cpus = launch.job != nullptr ? cpus_of(*launch.job) : 1,
                     .order = {.argv = launch.argv,
                               .root = launch.root,
                               .dir = launch.dir,
                               .pass_env = options_.pass_env,
                               .observe = launch.observe,
                               .terminal = launch.terminal,
                               .umask = umask_}};
    for (const auto& [name, value] : launch.env) {
      remote.order.variables.push_back({name, value});
    }

    if (launch.job != nullptr && launch.job->cache) {
      // The result will be stored, and no observation shows whether the node had the files that are here.
      remote.scan_extent = launch.observe ? ScanExtent::reported_paths : ScanExtent::every_path;
      remote.order.pass_env = launch.job->cache->pass_env;
      for (const Glob& glob : launch.job->cache->ignore.globs()) {
        remote.order.ignore.push_back(glob.text());
      }
    }
    return remote;
  }

  asio::io_context& context_;
  SlurmOptions options_;
  unsigned umask_ = process_umask();
  Duration node_timeout_ = node_timeout();
  std::unique_ptr<Executor> local_;
  std::set<std::string> local_jobs_;
  unsigned all_cpus_ = 0;
  unsigned most_cpus_ = 1;
  std::unique_ptr<RemoteContext> remote_;
};

}  // namespace

std::unique_ptr<Executor> make_slurm_executor(asio::io_context& context, const std::vector<Job>& jobs,
                                              SlurmOptions options) {
  return std::make_unique<SlurmExecutor>(context, jobs, std::move(options));
}

std::optional<unsigned> allocated_cpus() {
  const auto per_node = surrounding_cpus_per_node();
  return per_node && !per_node->empty() ? std::optional(std::reduce(per_node->begin(), per_node->end())) : std::nullopt;
}

}  // namespace assay
