// The files that a list of globs matches, found again cheaply from what an earlier run remembered.
#pragma once

#include <string>
#include <vector>

#include "cache/disk/disk.hpp"
#include "jobs/glob.hpp"

namespace assay {

/// A folder that was listed, or the start of a glob. While all stand as they did, the globs match the same paths.
struct FolderStamp {
  std::string path;
  Stamp stamp = no_stamp;
  FileStatus status;  ///< Not remembered between runs.

  static auto fields(auto& self, auto visit) { return visit(self.path, self.stamp); }
};

struct Scan {
  Digest rules;  ///< What was looked for.
  std::vector<FolderStamp> folders;
  std::vector<FileSnapshot> files;     ///< Sorted by path.
  std::vector<std::string> unmatched;  ///< The globs that name no file.
  std::optional<Digest> section;       ///< The id of `section_of(files)`, once somebody has needed it.
  bool as_remembered = false;

  static auto fields(auto& self, auto visit) {
    return visit(self.rules, self.folders, self.files, self.unmatched, self.section);
  }
};

struct ScanRules {
  enum class Purpose : std::uint8_t {
    inputs,   ///< Links are followed, and folders are no matches.
    outputs,  ///< No link is followed. Folders match, and so does any `.git`, which is not entered.
  };

  Purpose purpose = Purpose::inputs;
  const GlobSet* globs = nullptr;
  std::vector<const GlobSet*> except;
  std::size_t limit = SIZE_MAX;  ///< Of files for one glob. More throws `Refused`.
};

/// Finds the paths and their status. Content is known only for files that are as `earlier` saw them.
Scan find_matches(const Disk& disk, const ScanRules& rules, Scan earlier);

/// Reads whatever is not yet known, on all cores.
void read_contents(const Disk& disk, Scan& scan);

Section section_of(const std::vector<FileSnapshot>& files);

/// The id of the scan's section. All content must have been read.
Digest identify(Scan& scan);

}  // namespace assay
