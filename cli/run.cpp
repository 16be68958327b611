// `assay run`.

#include <memory>

#include "cache/content_cache.hpp"
#include "cache/stored.hpp"
#include "cli/commands.hpp"
#include "cli/here.hpp"
#include "cli/report_options.hpp"
#include "fleet/slurm_executor.hpp"
#include "orchestrator/executors.hpp"
#include "orchestrator/run/reported_run.hpp"
#include "orchestrator/select/shard.hpp"
#include "orchestrator/select/since.hpp"
#include "orchestrator/watch/watch.hpp"
#include "sandbox/environment.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace assay {
namespace {

struct RunFlags {
  std::vector<std::string> jobs;
  Arguments extra_arguments;
  unsigned slots = 0;
  bool fail_fast = false;
  bool force = false;
  bool no_cache = false;
  bool dry_run = false;
  bool watch = false;
  std::string since;
  std::string shard;
  std::string executor = "native";
  std::string replay = "instant";
  ReportFlags reports;
};

CacheUse cache_use_of(const RunFlags& flags) {
  if (flags.force && flags.no_cache) {
    throw UsageError("--force refreshes the cache and --no-cache leaves it alone: give only one of them");
  }
  if (flags.force) {
    return CacheUse::refresh;
  }
  return flags.no_cache ? CacheUse::none : CacheUse::normal;
}

unsigned slots_of(const RunFlags& flags) {
  if (flags.slots > 0) {
    return flags.slots;
  }
  return flags.executor == "slurm" ? allocated_cpus().value_or(usable_cpus()) : usable_cpus();
}

RunSettings settings_of(const RunFlags& flags) {
  return {.options = {.slots = slots_of(flags),
                      .fail_fast = flags.fail_fast,
                      .dry_run = flags.dry_run,
                      .paced = flags.replay == "paced"},
          .cache_use = cache_use_of(flags),
          .reports = flags.reports.chosen()};
}

/// The names of the jobs that a dry run would restore.
std::set<std::string> restorable_jobs(const Workspace& workspace, const Plan& plan) {
  const Environment caller = caller_environment();
  ContentCache cache(workspace, plan, {.folder = cache_folder(workspace), .read_only = true}, caller);
  std::set<std::string> names;
  for (JobIndex index = 0; index < plan.jobs.size(); ++index) {
    if (cache.explain(index, Effort::first_differences).report.status == CacheStatus::hit) {
      names.insert(plan.jobs[index].name);
    }
  }
  return names;
}

void keep_changed(Plan& plan, const Workspace& workspace, const std::string& ref) {
  const auto store = open_store(workspace, StoreAccess::read_only);
  std::optional<std::set<std::string>> restorable;
  const JobRecords records{.paths_of = [&](const Job& job) { return observed_inputs(*store, job); },
                           .is_current =
                               [&](const Job& job) {
                                 if (!restorable) {
                                   restorable = restorable_jobs(workspace, plan);
                                 }
                                 return restorable->contains(job.name);
                               }};

  if (const auto warning = keep_affected_since(plan, workspace, ref, records)) {
    fmt::print(stderr, "assay: warning: {}\n", *warning);
  }
}

Plan plan_of(const RunFlags& flags, const Workspace& workspace) {
  Plan plan = make_plan(workspace, selection_here(workspace, flags.jobs, flags.extra_arguments));

  // Shards come first. What --since selects depends on each runner's cache, and they must all split the same jobs.
  if (!flags.shard.empty()) {
    keep_shard(plan, parse_shard(flags.shard));
  }

  if (!flags.since.empty()) {
    keep_changed(plan, workspace, flags.since);
  }

  return plan;
}

std::shared_ptr<Executor> executor_of(const RunFlags& flags, const Workspace& workspace, const Plan& plan,
                                      EventLoop& loop) {
  return open_executor({flags.executor, &plan, slots_of(flags), cache_folder(workspace)}, loop).executor;
}

int run_jobs(const RunFlags& flags) {
  if (flags.watch && (flags.dry_run || !flags.shard.empty() || flags.executor != "native")) {
    throw UsageError("--watch cannot go with --dry-run, --shard or --executor slurm");
  }

  const RunSettings settings = settings_of(flags);
  const Workspace workspace = workspace_here();
  const Plan plan = plan_of(flags, workspace);

  EventLoop loop;
  const std::shared_ptr<Executor> executor = executor_of(flags, workspace, plan, loop);
  if (flags.watch) {
    const Selection selection = selection_here(workspace, flags.jobs, flags.extra_arguments);
    const auto replan = [&](const Workspace& reloaded) { return make_plan(reloaded, selection); };
    return watch_workspace(loop, workspace, plan, replan, settings, *executor);
  }

  const RunReport report = ReportedRun(loop, workspace, plan, settings, *executor).run();

  if (const int signal = loop.signal()) {
    return 128 + signal;
  }
  return report.passed() ? 0 : 1;
}

}  // namespace

Command run_command() {
  const auto flags = std::make_shared<RunFlags>();
  Command command{
      .name = "run",
      .summary = "Run jobs and all that they need, restoring what has run before",
      .examples = {"assay run  # the default jobs", "assay run lint 'test*' -j 4",
                   "assay run test -- --verbose  # arguments for the job",
                   "assay run --since origin/main  # only what a branch can affect", "assay run build --watch"},
      .options = {{"JOB", "Names or globs. Without any, the default jobs", &flags->jobs},
                  {"--", "Arguments for the named jobs", &flags->extra_arguments, "ARGUMENT"},
                  {"-j,--jobs", "Run this many at once (default: the usable CPUs)", &flags->slots, "N"},
                  {"--fail-fast", "Cancel everything at the first failure", &flags->fail_fast},
                  {"--force", "Run every job, and refresh the cache", &flags->force},
                  {"--no-cache", "Run every job, and store no result", &flags->no_cache},
                  {"--dry-run", "Say what would run and what would be restored", &flags->dry_run},
                  {"--watch", "Keep running what each edit affects, until Ctrl-C", &flags->watch},
                  {"--since", "Run only what changes since the merge base with REF can affect", &flags->since, "REF"},
                  {"--shard", "Run this runner's share of the jobs, such as 2/4", &flags->shard, "I/N"},
                  {"--executor", "Run jobs here, or on a Slurm cluster", &flags->executor, "NAME", {"native", "slurm"}},
                  {"--replay", "How fast to show a restored log", &flags->replay, "PACE", {"instant", "paced"}}},
      .run = [flags] { return run_jobs(*flags); }};

  const std::vector<Option> reports = flags->reports.options();
  command.options.insert(command.options.end(), reports.begin(), reports.end());
  return command;
}

}  // namespace assay
