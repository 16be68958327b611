// What a restore may do to a file that stands at one of a result's paths, or that an earlier run of the job left.
// Assay deletes only what it saw a job make.
#pragma once

#include "sandbox/work_tree.hpp"
#include "stores/cache/entry.hpp"

namespace assay {

/// A file or link that is not as the result has it.
struct Occupant {
  FileKind kind = FileKind::file;
  GitStanding standing = GitStanding::untracked;
  bool is_declared_output = false;
  std::optional<Owner> made_by_job;  ///< If it is still as a run of this job left it.
  bool made_by_other_job = false;    ///< Likewise.
};

/// For a path that the result does not have.
bool may_delete(const Occupant& occupant);

/// `traits` are those of the result's output there, which is blind only if the folders above it are.
bool may_replace(const Occupant& occupant, FileKind wanted, OutputTraits traits);

}  // namespace assay
