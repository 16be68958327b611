// The declared key: all that is known about a job before it runs. One description feeds the key and explains a miss.
#pragma once

#include "cache/subject.hpp"

namespace assay {

struct DeclaredKey {
  KeyDescription description;
  Digest digest;
  Scan inputs;
  bool names_root = false;  ///< The command or a variable spells out this workspace's path.

  /// In a dry run, a need that would execute, so that nobody knows what it will produce.
  std::optional<std::string> unknown_need;
};

/// Runs the job's tools. Throws `Refused` if one fails, or if a glob matches too much.
DeclaredKey make_key(const Subject& subject);

}  // namespace assay
