// Tells a person's edit from a job's own write, which a file event cannot.
//
// Between runs, every change is a person's. During one, a file that only gets its old content back has not changed.
// A tracked file, a cached job's input, and a file that was once edited between runs are always a person's: an edit
// that is lost would show a stale result as current. Any other file is taken for an output once it has changed in
// three runs in a row.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "orchestrator/watch/scope.hpp"
#include "orchestrator/watch/tree_watch.hpp"
#include "support/digest.hpp"

namespace assay {

class Authorship {
 public:
  explicit Authorship(std::string root) : root_(std::move(root)) {}

  void note_edit_by_hand(const std::string& path);

  /// For a change during a run: whether it is an edit, for which to cancel. If not, `close_run` has the last word.
  bool is_edit(const PathChange& change, PathRole role);

  /// Whether its content may differ from what the latest run found.
  [[nodiscard]] bool has_changed(const std::string& path) const;
  [[nodiscard]] bool is_taken_for_output(const std::string& path) const;

  /// For each change of the run that has ended: whether it calls for another.
  bool calls_for_run(const PathChange& change, PathRole role);

  /// After the last of those. Returns what the user should be told.
  std::vector<std::string> close_run();

 private:
  struct Record {
    std::optional<Digest> content;  ///< As the latest run found it.
    bool edited_by_hand = false;
    bool made_in_a_run = false;
    unsigned streak = 0;  ///< The runs in a row during which it changed.
  };

  [[nodiscard]] std::optional<Digest> content_of(const std::string& path) const;
  static bool is_a_persons(const Record& record, PathRole role);

  std::string root_;
  std::map<std::string, Record> records_;
  std::set<std::string> changed_in_run_;
  std::vector<std::string> notices_;
};

}  // namespace assay
