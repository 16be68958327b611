// What a result depends on: facts about files, true when the job ran.
//
// A fact's path is portable between checkouts and users. It starts at the workspace root (and may climb with `../`),
// or is absolute, or starts with one of the marks below, which no normal path does.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/digest.hpp"
#include "support/file_status.hpp"

namespace assay {

inline constexpr std::string_view home_mark = "//~/";

inline constexpr std::string_view temporary_mark = "//$/";

/// Before `../../x`: there and in every folder further up. For a search that went in vain all the way to `/`.
inline constexpr std::string_view upwards_mark = "//^/";

/// All that matters about a path, and nothing that differs between two checkouts.
struct FileState {
  FileKind kind = FileKind::missing;
  std::uint16_t mode = 0;  ///< The permission bits of a file, or of a folder inside the workspace.
  Digest content;          ///< Of a file's bytes, or a link's target.

  bool operator==(const FileState&) const = default;

  static auto fields(auto& self, auto visit) { return visit(self.kind, self.mode, self.content); }
};

struct Fact {
  std::string path;
  FileState state;
  std::optional<FileState> left;  ///< What the job left there, if finding that again is as good.

  static auto fields(auto& self, auto visit) { return visit(self.path, self.state, self.left); }
};

/// A missing folder lists as empty: whether it exists is a fact of its own. The result's outputs are left out.
struct Listing {
  std::string path;
  std::vector<FolderEntry> entries;
  std::vector<std::string> except;  ///< Further names that do not count, since the job writes them. Sorted.

  static auto fields(auto& self, auto visit) { return visit(self.path, self.entries, self.except); }
};

/// A part of a manifest, named by the SHA-256 of its encoding. Jobs that use the same tools share sections, which are
/// then stored once and checked once.
struct Section {
  std::vector<Fact> facts;  ///< Sorted by path, as are the listings.
  std::vector<Listing> listings;

  static auto fields(auto& self, auto visit) { return visit(self.facts, self.listings); }
};

struct TimedFile {
  std::string path;
  bool derived = false;  ///< Only the order between a derived file and any other counts.

  static auto fields(auto& self, auto visit) { return visit(self.path, self.derived); }
};

/// For a job that reuses its earlier outputs by comparing times, as make does: which files were newer than which.
struct TimeOrder {
  std::vector<TimedFile> files;  ///< Empty for any other job.
  Digest found;
  Digest left;

  static auto fields(auto& self, auto visit) { return visit(self.files, self.found, self.left); }
};

/// What a search of `PATH` for one name finds.
struct ProgramSearch {
  std::string name;
  std::vector<Fact>
      found;  ///< In order. One in the temporary folder has a state and no path, and any other the reverse.
  bool to_the_end = false;  ///< If so, there is nothing more to find.

  static auto fields(auto& self, auto visit) { return visit(self.name, self.found, self.to_the_end); }
};

/// A file that the job left in the temporary folder.
struct Litter {
  std::string path;
  FileState state;
  bool is_log = false;  ///< The job only appended to it.

  static auto fields(auto& self, auto visit) { return visit(self.path, self.state, self.is_log); }
};

/// One ingredient of a key, under the name by which a miss is explained. Its value is never kept.
struct KeyPart {
  std::string name;
  Digest value;

  bool operator==(const KeyPart&) const = default;

  static auto fields(auto& self, auto visit) { return visit(self.name, self.value); }
};

/// Hashes of the words in a text that could name a variable. Sorted.
using NameHashes = std::vector<std::uint32_t>;

/// What a run depended on, besides files at known places.
struct Conditions {
  NameHashes names;                ///< Of its command and the sources that it read.
  std::vector<KeyPart> variables;  ///< Those that reached it because they were named.
  std::vector<ProgramSearch> searches;
  std::optional<Digest> path_text;  ///< If the very text of `PATH` showed in its result.
  std::vector<std::string> unanswered;
  std::vector<Litter> litter;

  static auto fields(auto& self, auto visit) {
    return visit(self.names, self.variables, self.searches, self.path_text, self.unanswered, self.litter);
  }
};

/// What one passing run was observed to depend on.
struct Manifest {
  std::vector<Digest> sections;  ///< The job's own comes first, and any after it may be shared.
  TimeOrder times;
  std::vector<std::string> user_files;  ///< Only in results of release 0.1.
  std::string bound_root;               ///< If not empty, the result names this workspace and is right only there.
  bool for_terminal = false;            ///< Its log has colours that a run into a pipe would not print.

  static auto fields(auto& self, auto visit) {
    return visit(self.sections, self.times, self.user_files, self.bound_root, self.for_terminal);
  }
};

}  // namespace assay
