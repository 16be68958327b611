#include "orchestrator/watch/edits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Services write their files as they start. After that, a run that never ends is as good as idle.
constexpr std::chrono::seconds service_start_time{2};

void add_path_change(Changes& changes, const PathChange& change) {
  if (change.involves(FileKind::link)) {
    changes.add_tree(change.path);
  }
  if (change.before.kind == change.after.kind) {
    changes.add_edit(change.path);
  } else {
    changes.add_entry(change.path);
  }
}

bool is_folder_change(const PathChange& change) {
  return !change.involves(FileKind::file) && !change.involves(FileKind::link);
}

struct WeighedChange {
  PathChange change;
  PathRole role = PathRole::none;
};

/// Those that matter at all.
std::vector<WeighedChange> weigh_changes(WatchScope& scope, const std::vector<PathChange>& changes) {
  std::vector<std::string> paths;
  std::ranges::transform(changes, std::back_inserter(paths), &PathChange::path);
  const std::vector<PathRole> roles = scope.roles_of(paths);

  std::vector<WeighedChange> weighed;
  for (std::size_t at = 0; at < changes.size(); ++at) {
    if (roles[at] != PathRole::none) {
      weighed.push_back({changes[at], roles[at]});
    }
  }
  return weighed;
}

}  // namespace

Edits::Edits(asio::io_context& context, WatchScope& scope, std::function<void()> on_hint)
    : scope_(&scope),
      authorship_(scope.workspace().root),
      tree_(
          context, scope.workspace().root, [&scope](const auto& folders) { return scope.enters(folders); },
          std::move(on_hint)) {
  tree_.take_changes();
}

void Edits::look() {
  const std::vector<PathChange> changes = tree_.take_changes();
  if (run_) {
    look_during(*run_, changes);
    return;
  }

  for (const auto& [change, role] : weigh_changes(*scope_, changes)) {
    authorship_.note_edit_by_hand(change.path);
    accept(change);
  }
}

bool Edits::counts_at_once(const Run& run, const PathChange& change, PathRole role) {
  if (is_folder_change(change)) {
    return false;
  }
  if (authorship_.is_edit(change, role)) {
    return true;
  }
  if (!run.endless || (role != PathRole::tracked && authorship_.is_taken_for_output(change.path))) {
    return false;
  }

  if (role != PathRole::scratch && run.age.elapsed() > service_start_time) {
    authorship_.note_edit_by_hand(change.path);
    return true;
  }
  return role != PathRole::scratch && authorship_.has_changed(change.path);
}

void Edits::look_during(Run& run, const std::vector<PathChange>& changes) {
  Changes edits;
  for (const auto& [change, role] : weigh_changes(*scope_, changes)) {
    PathChange& whole = run.undecided.try_emplace(change.path, change).first->second;
    whole.after = change.after;
    if (counts_at_once(run, whole, role)) {
      add_path_change(edits, change);
      accept(change);
    }
  }

  const std::vector<bool> affected = edits.paths().empty() ? std::vector<bool>() : scope_->affected_by(edits);
  for (JobIndex job = 0; job < affected.size(); ++job) {
    run.outdated = run.outdated || (affected[job] && (run.endless || run.roles[job] != Role::left_out));
  }
}

void Edits::begin_run(const Plan& round, bool endless) {
  run_.emplace(Run{.roles = round.roles, .endless = endless});
}

void Edits::outlast_run(Stopwatch age_of_services) {
  settle_run();
  run_.emplace(Run{.endless = true, .age = age_of_services});
}

std::vector<std::string> Edits::end_run() {
  settle_run();
  return authorship_.close_run();
}

void Edits::settle_run() {
  look();
  std::vector<PathChange> changes;
  if (const std::optional<Run> run = std::exchange(run_, std::nullopt)) {
    std::ranges::transform(run->undecided, std::back_inserter(changes), [](const auto& entry) { return entry.second; });
  }

  // They are weighed again, since the cache now knows what the jobs wrote.
  for (const auto& [change, role] : weigh_changes(*scope_, changes)) {
    if (!is_folder_change(change) && authorship_.calls_for_run(change, role)) {
      accept(change);
    }
  }
}

/// A folder starts no run by itself, since jobs make folders on the way to their outputs.
void Edits::accept(const PathChange& change) {
  add_path_change(changes_, change);
  if (!is_folder_change(change)) {
    files_.insert(change.path);
    any_ = true;
  }
}

std::string Edits::describe() const {
  if (files_.size() <= 1) {
    return files_.empty() ? "running what is left" : printable(*files_.begin()) + " changed";
  }
  return fmt::format("{} and {} more changed", printable(*files_.begin()), files_.size() - 1);
}

Changes Edits::take() {
  const auto moves_scope = [](const std::string& path) {
    return affects_every_job(path) || file_name(path) == ".gitignore";
  };
  if (std::ranges::any_of(files_, moves_scope)) {
    tree_.mark_all_dirty();
    look();
  }

  files_.clear();
  any_ = false;
  return std::exchange(changes_, {});
}

}  // namespace assay
