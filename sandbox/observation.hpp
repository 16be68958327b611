// What a job's process tree did to the world, as seen from outside. It holds facts, and no judgement on what counts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/digest.hpp"
#include "support/file_status.hpp"

namespace assay {

/// One path that the job named, or passed through on the way to another.
struct Access {
  /// Absolute, with no link before its last part. Links and folders on the way have accesses of their own. So does
  /// all that a path names below a missing folder.
  std::string path;

  /// Taken at the first touch, before the call ran. For a path that a renamed folder brought along, `missing`.
  FileStatus before;

  /// What a file or link held at that moment (for a link, the SHA-256 of its target; for git's index, of its entries).
  /// Present if the job went on to write it, or if `before` was too fresh to prove anything.
  std::optional<Digest> content;

  /// What the folder held when the job first listed it.
  std::optional<std::vector<FolderEntry>> listing;

  /// The state in `before` could steer the job: it was looked at, passed through, read, run, appended to, changed in
  /// place, removed, moved away or created exclusively, before the job had replaced it.
  bool consulted = false;

  /// A call ended here, or needed this very folder: to create something in it, or to go on by `..`. If not, calls only
  /// passed through.
  bool named = false;

  /// A process named it without having listed its folder, so it did not just come across it.
  bool asked_for = false;

  /// A process listed it without having listed the folder above it.
  bool listed_on_purpose = false;

  /// The job tried to create it, whether or not it was there.
  bool creation_tried = false;

  /// The bytes in `before` could live on: it was opened without truncation, run, changed in place, moved or linked to,
  /// before the job had replaced it.
  bool content_used = false;

  /// It was opened for appending, before the job had replaced it.
  bool appended = false;

  /// It was opened for reading, or run.
  bool opened = false;

  /// It was run: a program, a script's interpreter or a loader.
  bool executed = false;

  /// Some process took its `stat` by name and never opened it, which is how build tools compare times.
  bool only_looked_at = false;

  /// The job tried to create, write, truncate, remove, move, link or chmod it, or to set its times.
  bool written = false;

  /// It was reached through a `..` that led out of the workspace.
  bool climbed = false;

  /// The job found it missing, other than by creating it.
  bool sought = false;

  /// `before` is not all that the job saw. It was missing at first and there at a later touch, although the job had not
  /// written it; or it came into sight after being `denied`; or it had changed by the time the job first wrote it.
  bool unstable = false;

  static auto fields(auto& self, auto visit) {
    return visit(self.path, self.before, self.content, self.listing, self.consulted, self.named, self.asked_for,
                 self.listed_on_purpose, self.creation_tried, self.content_used, self.appended, self.opened,
                 self.executed, self.only_looked_at, self.written, self.climbed, self.sought, self.unstable);
  }
};

struct Observation {
  enum class Coverage : std::uint8_t {
    complete,
    needs_tracing,  ///< Observation may have changed what the job did: it wanted a debugger's ptrace, or setuid.
    incomplete,     ///< The job ran as usual, but observation was unavailable or something escaped it.
  };

  Coverage coverage = Coverage::complete;
  std::string gap;               ///< What stood in the way, unless complete.
  std::vector<Access> accesses;  ///< Sorted by path. Nothing in /proc, /sys or /dev, bar /dev/shm and a workspace.

  /// Addresses of processes outside the job that it talked to, and those of other machines that it tried.
  std::vector<std::string> connections;

  /// Addresses on this machine that it tried, and where nothing listened. None leads to one of the other two lists.
  std::vector<std::string> unanswered;

  std::vector<std::string> listening;  ///< Addresses at which it listened itself.

  static auto fields(auto& self, auto visit) {
    return visit(self.coverage, self.gap, self.accesses, self.connections, self.unanswered, self.listening);
  }
};

}  // namespace assay
