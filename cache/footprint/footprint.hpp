// The files that runs of one job have made in one workspace, and what they were made from.
#pragma once

#include "cache/disk/disk.hpp"

namespace assay {

struct MadeFile : FileSnapshot {
  OutputTraits traits;
  bool in_last_result = true;

  [[nodiscard]] const FileSnapshot& snapshot() const { return *this; }

  /// An own file or link, as against a folder.
  [[nodiscard]] bool is_own_content() const { return traits.owner == Owner::job && state.kind != FileKind::folder; }

  static auto fields(auto& self, auto visit) {
    return visit(self.path, self.state, self.stamp, self.contains_root, self.traits, self.in_last_result);
  }
};

/// The run that the own files come from, which the next incremental run builds on.
struct Basis {
  Digest settings;        ///< Its command, variables and the like.
  bool is_known = false;  ///< All its inputs are on record.
  bool is_sound = false;  ///< It spoke for a clean checkout.
  bool contains_root = false;

  std::optional<Digest> entry;  ///< Where it was stored. If it was not, the rest is here:
  Section inputs;
  Conditions conditions;

  static auto fields(auto& self, auto visit) {
    return visit(self.settings, self.is_known, self.is_sound, self.contains_root, self.entry, self.inputs,
                 self.conditions);
  }
};

struct Footprint {
  std::vector<MadeFile> files;  ///< Sorted by path.
  Basis basis;
  bool may_empty = false;
  std::string refusal;  ///< Why the job's last pass was not stored.

  // Known after `survey`, and not remembered:
  std::vector<MadeFile> lost;  ///< Edited or removed since.
  bool as_remembered = true;

  static auto fields(auto& self, auto visit) { return visit(self.files, self.basis, self.may_empty, self.refusal); }

  /// Null unless it is an own file.
  [[nodiscard]] const MadeFile* own(std::string_view path) const;
};

using NamedSections = std::vector<std::pair<Digest, Section>>;

/// `entry` is where the basis is stored, if it still is. Absent if some have been evicted.
std::optional<NamedSections> sections_of_basis(CacheStore& store, const Basis& basis,
                                               const std::optional<Entry>& entry);
const Conditions& conditions_of(const Basis& basis, const std::optional<Entry>& entry);

Footprint recall_footprint(CacheStore& store, const std::string& root, const std::string& job);
void remember_footprint(CacheStore& store, const std::string& root, const std::string& job, const Footprint& footprint);

/// A file that the job reads and writes may vouch for its outputs, although it is no longer the job's own. Each that
/// has not become so again stays on record as the user's, and is `lost` at every survey.
void keep_track_of_notes(Footprint& footprint, const std::vector<MadeFile>& lost);

/// Keeps in `files` only those that are still as the job left them, each with its status.
void survey(const Disk& disk, Footprint& footprint);

}  // namespace assay
