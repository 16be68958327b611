#include "fleet/slurm/remote_result.hpp"

#include <algorithm>

#include "fleet/remote_observation.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Files that the job wrote get times just after the moment whose workspace it saw, in their order. So clocks need not
/// agree, and to make, a source that was edited while the job ran is newer than what was built from the old one.
void date_by_snapshot(StepOutcome& outcome, std::int64_t taken_at_ns) {
  std::vector<TreeFile*> written;
  std::vector<std::int64_t> times;
  for (TreeChange& change : outcome.changes) {
    if (change.after.is(FileKind::file) && change.after.modified_ns >= outcome.started_ns &&
        change.after.modified_ns != change.before.modified_ns) {
      written.push_back(&change.after);
      times.push_back(change.after.modified_ns);
    }
  }

  std::ranges::sort(times);
  for (TreeFile* file : written) {
    file->modified_ns = taken_at_ns + (std::ranges::lower_bound(times, file->modified_ns) - times.begin());
  }
}

/// Jobs side by side often write the same ignored file, such as a tool's cache, and then one of them has to lose.
void account_for_withheld(const std::vector<std::string>& paths, Exit& exit, const RemoteResultTarget& target) {
  const std::vector<GitStanding> standings = target.context.git.standing_of(paths);
  const auto unignored = std::ranges::find_if(standings, [](GitStanding each) { return each != GitStanding::ignored; });
  const std::string& path = paths[unignored == standings.end() ? 0 : unignored - standings.begin()];

  const std::string reason =
      fmt::format("{}{} did not come back from {}: it changed here meanwhile, or cannot be copied", printable(path),
                  paths.size() > 1 ? fmt::format(" (and {} more)", paths.size() - 1) : "", target.node);
  if (unignored != standings.end()) {
    exit.error = reason;
    return;
  }

  target.listener.on_output({Stream::err, fmt::format("assay: {}\n", reason)});
  note_gap(exit.observation ? *exit.observation : exit.observation.emplace(), reason);
}

}  // namespace

Exit apply_remote_result(StepOutcome outcome, const RemoteResultTarget& target) {
  if (outcome.exit.observation) {
    localise_observation(*outcome.exit.observation, target.order, target.node,
                         std::bind_front(&DigestMemo::content_of, &target.context.digests));
  }

  date_by_snapshot(outcome, target.taken_at_ns);
  const std::vector<std::string> withheld =
      target.context.mirror.bring_back(std::move(outcome.changes), target.arrivals);
  if (!withheld.empty()) {
    account_for_withheld(withheld, outcome.exit, target);
  }
  return std::move(outcome.exit);
}

}  // namespace assay
