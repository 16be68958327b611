// One attempt of a cached job, judged: gather the evidence, let the rules decide, and commit what they say.
#pragma once

#include "cache/look_up/key.hpp"
#include "cache/record/earlier_result.hpp"
#include "cache/record/manifest_draft.hpp"
#include "cache/result_cache.hpp"

namespace assay {

/// What was known when the attempt started.
struct AttemptStart {
  DeclaredKey key;
  Footprint footprint;
  std::optional<Entry> earlier;  ///< The footprint's basis, if that is still stored.
  NameHashes command_names;
  Environment variables;        ///< Those that it got for being named.
  std::optional<Scan> outputs;  ///< If its writes may go unseen.
};

/// A result whose blobs are written. The inputs of its services may yet be added.
struct PendingResult {
  NewEntry fresh;
  ManifestDraft draft;
};

class Recording {
 public:
  /// Takes the execution's accesses. Throws only if it cannot even say what the job made.
  Recording(const JobScope& scope, const AttemptStart& start, Execution& execution,
            const std::optional<StoredLog>& log);

  /// Of variables, in its command and sources.
  [[nodiscard]] const NameHashes& names() const { return conditions_.names; }

  /// Throws `Refused`, or a fault of the store.
  PendingResult make_result(const Execution& execution, const StoredLog& log);

  /// What the job has made so far. `entry` is where this attempt was stored.
  Footprint footprint(const std::optional<Digest>& entry);

 private:
  void find_names();
  void decide(const std::optional<StoredLog>& log);
  void inherit(Reliance reliance);
  void draft_inputs(const Inputs& inputs);
  void confirm_listing(Stamped<Listing>& listing);
  void keep_outputs_in(Entry& entry, const StoredLog& log);
  [[nodiscard]] std::vector<MadeFile> made_files() const;

  const JobScope& scope_;
  const AttemptStart& start_;
  bool is_complete_;  ///< All that counts was seen.

  Evidence evidence_;
  Roles roles_;
  Lineage lineage_ = Lineage::exact;
  Conditions conditions_;
  Footprint left_;
  std::optional<ManifestDraft> draft_;  ///< Absent if its inputs are not known.
  std::exception_ptr trouble_;          ///< Why not.
  bool lists_declared_inputs_ = true;
  bool contains_root_ = false;
};

/// The key covers the declared inputs. A manifest has them too only if a later run may build on these files, and so has
/// to know which inputs they came from.
bool lists_declared_inputs(const JobScope& scope, const DeclaredKey& key, const std::vector<MadeFile>& made);

/// For `Basis::settings`.
Digest settings_of(const DeclaredKey& key, const std::vector<KeyPart>& variables);

}  // namespace assay
