// Puts a stored result's outputs in place, and empties the declared outputs before a real run.
#pragma once

#include "cache/look_up/differences.hpp"
#include "cache/subject.hpp"

namespace assay {

class Restore {
 public:
  /// Compares the disk with the entry. Changes nothing.
  Restore(const Subject& subject, const Entry& entry);

  /// Files of the user's that stand in the way, or that a real run would find among its outputs.
  [[nodiscard]] const Differences& obstacles() const { return obstacles_; }

  [[nodiscard]] bool changes_anything() const {
    return !writes_.empty() || !removals_.empty() || !stray_folders_.empty();
  }

  /// Whether every byte that it will need is there and sound.
  [[nodiscard]] bool verify_blobs() const;

  void carry_out();

  /// For a dry run: notes what `carry_out` would do.
  void pretend() const;

 private:
  void compare(const Seen* present, const Output* wanted);
  void check_removals();
  void write_files(std::vector<Seen>& results) const;

  const Subject& subject_;
  const Entry& entry_;
  Scan present_;

  std::vector<const Output*> writes_;
  std::vector<const Seen*> removals_;       ///< Files and links.
  std::vector<const Seen*> stray_folders_;  ///< To go if they end up empty.
  Differences obstacles_;
};

/// Removes all that the rule on the user's files allows. Gives the files and links that are left, with their content.
std::vector<Seen> empty_outputs(const Subject& subject);

}  // namespace assay
