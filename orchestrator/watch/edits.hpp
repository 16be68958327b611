// Gathers the edits that the next run has to answer, out of all that changes in the workspace.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/watch/authorship.hpp"

namespace assay {

class Edits {
 public:
  /// `scope` outlives this. `on_hint` asks for a `look`.
  Edits(asio::io_context& context, WatchScope& scope, std::function<void()> on_hint);

  void look();

  /// Of the scope's plan, with some jobs left out. An `endless` one is kept going by a service.
  void begin_run(const Plan& round, bool endless);

  /// In place of `end_run`, which may follow later, if services go on that may write files too.
  void outlast_run(Stopwatch age_of_services);

  [[nodiscard]] bool is_in_run() const { return run_.has_value(); }

  /// Whether an edit has affected a job of the current run.
  [[nodiscard]] bool outdate_run() const { return run_ && run_->outdated; }

  /// Returns what the user should be told.
  std::vector<std::string> end_run();

  [[nodiscard]] bool any() const { return any_; }

  /// Keeps what there is, and lets `any` wait for more.
  void postpone() { any_ = false; }

  /// "src/a.ts and 2 more changed".
  [[nodiscard]] std::string describe() const;
  Changes take();

 private:
  struct Run {
    std::vector<Role> roles;
    bool endless = false;  ///< A service keeps it going, so nothing can wait for its end.
    bool outdated = false;
    Stopwatch age;
    std::map<std::string, PathChange> undecided;  ///< Each from the start of the run.
  };

  bool counts_at_once(const Run& run, const PathChange& change, PathRole role);
  void look_during(Run& run, const std::vector<PathChange>& changes);
  void settle_run();
  void accept(const PathChange& change);

  WatchScope* scope_;
  Authorship authorship_;
  TreeWatch tree_;
  std::optional<Run> run_;
  Changes changes_;
  std::set<std::string> files_;
  bool any_ = false;
};

}  // namespace assay
