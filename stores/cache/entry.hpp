// One stored result of one job. These records are the cache's format: what a release has stored must still decode.
#pragma once

#include <string>
#include <vector>

#include "jobs/outcome.hpp"
#include "stores/cache/facts.hpp"
#include "support/encoding.hpp"

namespace assay {

/// A file of bytes beside the index.
struct Blob {
  Digest id;
  std::uint64_t size = 0;
  Checksum checksum{};  ///< Unused for a log, whose frames check themselves.

  static auto fields(auto& self, auto visit) { return visit(self.id, self.size, self.checksum); }
};

struct StoredLog {
  std::string frames;  ///< A short log itself.
  std::optional<Blob> blob;

  static auto fields(auto& self, auto visit) { return visit(self.frames, self.blob); }
};

struct Output {
  std::string path;  ///< From the workspace root.
  FileState state;   ///< `missing` if the job deleted it.
  std::string link_target;
  std::uint32_t time_rank = 0;  ///< Rises with the time of modification.
  std::uint32_t blob = 0;       ///< A file's bytes lie in this one of the entry's blobs.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  static auto fields(auto& self, auto visit) {
    return visit(self.path, self.state, self.link_target, self.time_rank, self.blob, self.offset, self.size);
  }
};

/// All that is known before a job runs. The declared key is the SHA-256 of this.
struct KeyDescription {
  std::vector<KeyPart> parts;
  Digest declared_files;  ///< A section.

  static auto fields(auto& self, auto visit) { return visit(self.parts, self.declared_files); }
};

/// Whose an output is, once it is in place.
enum class Owner : std::uint8_t {
  job,     ///< An own file, which may be deleted while it is as the job left it.
  shared,  ///< The job made it, but it is neither ignored nor declared. It may be replaced, and is never deleted.
  user,    ///< A given file that the job updated.
};

struct OutputTraits {
  Owner owner = Owner::job;
  bool blind = false;  ///< The job wrote it without looking at what was there.

  bool operator==(const OutputTraits&) const = default;

  static auto fields(auto& self, auto visit) { return visit(self.owner, self.blind); }
};

/// What the rules on who made a file need to know of a result.
struct EntryDetails {
  Conditions conditions;
  std::vector<OutputTraits> traits;  ///< One for each output.
  Timestamp ran_at{};
  std::string log_root;    ///< The workspace's path, if the log holds it.
  bool is_exact = false;   ///< It speaks only for the own files that it found or left, and not for a clean checkout.
  bool may_empty = false;  ///< Nothing but its own files vouches for its outputs, so all of them may go before a run.

  static auto fields(auto& self, auto visit) {
    return visit(self.conditions, self.traits, self.ran_at, self.log_root, self.is_exact, self.may_empty);
  }
};

struct Entry {
  std::string job;
  KeyDescription key;
  Manifest manifest;
  std::vector<Output> outputs;  ///< Sorted by path.
  std::vector<Blob> blobs;
  StoredLog log;
  Duration duration{};
  std::vector<Problem> problems;
  Trailing<EntryDetails> details;  ///< Absent in a result of release 0.1, which is listed and never restored.

  static auto fields(auto& self, auto visit) {
    return visit(self.job, self.key, self.manifest, self.outputs, self.blobs, self.log, self.duration, self.problems,
                 self.details);
  }
};

/// What is needed to find, list and evict an entry without reading it.
struct EntryHead {
  Digest id;   ///< Of the job, key, manifest and conditions.
  Digest key;  ///< The declared key.
  std::string job;
  Timestamp created_at{};
  std::optional<Timestamp> last_hit_at;
  std::uint64_t last_use = 0;  ///< Counts uses of the cache, so that a clock that jumps cannot upset eviction.
  std::uint64_t size = 0;      ///< With all its blobs, although others may share them.

  static auto fields(auto& self, auto visit) {
    return visit(self.id, self.key, self.job, self.created_at, self.last_hit_at, self.last_use, self.size);
  }
};

/// How a job last ended in one workspace, passed or not.
struct LatestRun {
  JobState state = JobState::passed;
  std::optional<int> exit_code;
  Duration duration{};
  bool restored = false;
  StoredLog log;

  static auto fields(auto& self, auto visit) {
    return visit(self.state, self.exit_code, self.duration, self.restored, self.log);
  }
};

struct Counters {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  Duration saved{};
  std::vector<std::uint64_t> refusals;  ///< By the number of the `Refusal`.

  static auto fields(auto& self, auto visit) { return visit(self.hits, self.misses, self.saved, self.refusals); }

  void add(const Counters& more);
  void count(Refusal refusal);
};

Digest id_of(const Entry& entry);
Digest key_of(const KeyDescription& description);

/// Names a pack by the SHA-256 of each of its files, in order. A blob of one large file has that file's own.
Digest pack_id(const std::vector<Digest>& contents);

/// Every section and blob that the entry holds on to, each once.
std::vector<Digest> sections_of(const Entry& entry);
std::vector<Blob> blobs_of(const Entry& entry);

}  // namespace assay
