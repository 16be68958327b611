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

/// A missing folder lists as empty: whether it exists is a fact of its own.
struct Listing {
  std::string path;
  std::vector<FolderEntry> entries;
  std::vector<std::string> except;  ///< Names that do not count, since the job itself writes them. Sorted.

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

/// What one passing run was observed to depend on.
struct Manifest {
  std::vector<Digest> sections;  ///< The job's own comes first, and any after it may be shared.
  TimeOrder times;
  std::vector<std::string> bystanders;  ///< The user's files that stood among the declared outputs. Sorted.
  std::string bound_root;               ///< If not empty, the result names this workspace and is right only there.
  bool for_terminal = false;            ///< Its log has colours that a run into a pipe would not print.

  static auto fields(auto& self, auto visit) {
    return visit(self.sections, self.times, self.bystanders, self.bound_root, self.for_terminal);
  }
};

}  // namespace assay
