// `assay bench`.
#include <memory>

#include "cli/commands.hpp"
#include "cli/here.hpp"
#include "orchestrator/bench/documents.hpp"
#include "orchestrator/bench/pipelines.hpp"
#include "orchestrator/bench/rounds.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace assay {
namespace {

struct BenchFlags {
  std::vector<std::string> jobs;
  std::string profile;
  unsigned rounds = 3;
  unsigned slots = 0;
  std::string format = "text";
};

int run_bench(const BenchFlags& flags) {
  if (!flags.profile.empty() && !flags.jobs.empty()) {
    throw UsageError("a profile runs all its checks: give either jobs or --profile");
  }

  const std::string root = find_workspace_root(current_folder());
  const unsigned slots = flags.slots > 0 ? flags.slots : usable_cpus();
  const BenchConditions conditions = current_conditions(root, slots);

  EventLoop loop;
  const Pipeline pipeline = flags.profile.empty()
                                ? run_pipeline(loop, root, selection_here(workspace_here(), flags.jobs), slots)
                                : verify_pipeline(loop, root, flags.profile, slots);

  try {
    const Trials trials = run_rounds(pipeline, flags.rounds, DisposableStores(root), loop);
    const auto document = flags.format == "json" ? bench_document : bench_text;
    fmt::print("{}", document(compare(trials), conditions));
    return 0;
  } catch (const Error&) {
    // A signal also ends the jobs and git, whose failure is then no news.
    if (loop.signal() == 0) {
      throw;
    }
    return 128 + loop.signal();
  }
}

}  // namespace

Command bench_command() {
  const auto flags = std::make_shared<BenchFlags>();
  return {.name = "bench",
          .summary = "Compare cold and warm runs of this workspace",
          .examples = {"assay bench  # the default jobs", "assay bench build --rounds 5 --format json",
                       "assay bench --profile native  # assay verify, without and with its stores"},
          .options = {{"JOB", "Names or globs. Without any, the default jobs", &flags->jobs},
                      {"--profile", "Time `assay verify` with this profile", &flags->profile, "NAME"},
                      {"--rounds", "Run cold and then warm this many times (default: 3)", &flags->rounds, "N"},
                      {"-j,--jobs", "Run this many at once (default: the usable CPUs)", &flags->slots, "N"},
                      format_option(flags->format)},
          .run = [flags] { return run_bench(*flags); }};
}

}  // namespace assay
