#include "serve/runs/recent_runs.hpp"

#include <algorithm>

#include "serve/http/message.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace assay {

void RecentRuns::use_folder(std::string folder) {
  const std::scoped_lock lock(mutex_);
  folder_ = std::move(folder);
}

void RecentRuns::visit_all(const Visitor& visit) {
  const std::scoped_lock lock(mutex_);
  catch_up();
  for (const auto& [id, follower] : runs_) {
    if (follower.run().root == root_) {
      visit(follower.run());
    }
  }
}

void RecentRuns::visit(const std::string& id, const Visitor& visit) {
  const std::scoped_lock lock(mutex_);
  visit(find(id).run());
}

void RecentRuns::stop(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const RunFollower& follower = find(id);
  if (follower.run().state != RunState::running) {
    throw HttpError(HttpStatus::conflict, "the run has already ended");
  }
  if (!follower.stop()) {
    throw HttpError(HttpStatus::conflict, "the run belongs to another user, container or machine, or has just ended");
  }
}

RunFollower& RecentRuns::find(const std::string& id) {
  catch_up();
  const auto found = runs_.find(id);
  if (found == runs_.end() || found->second.run().root != root_) {
    throw HttpError(HttpStatus::not_found, "the history has no run '{}'", printable(id));
  }
  return found->second;
}

void RecentRuns::catch_up() {
  const std::vector<std::string> names = list_journals(folder_);
  for (const std::string& name : names) {
    try {
      runs_.try_emplace(name, folder_, name);
    } catch (const SystemError& error) {
      diagnose("{}", error.what());
    }
  }

  const auto is_listed = [&](const std::string& id) { return std::ranges::binary_search(names, id, std::greater()); };
  for (auto& [id, follower] : runs_) {
    follower.catch_up();
    if (follower.run().state == RunState::running && !is_listed(id)) {
      orphan_ = std::max(orphan_, id);
    }
  }

  // A run without a first block may be about to write it, so it is opened afresh next time.
  std::erase_if(runs_, [&](const auto& entry) {
    const RecordedRun& run = entry.second.run();
    const bool is_last_orphan = run.id == orphan_ && (names.empty() || names.front() < orphan_);
    const bool stays = is_listed(run.id) || run.state == RunState::running || is_last_orphan;
    return run.root.empty() || !stays;
  });
}

}  // namespace assay
