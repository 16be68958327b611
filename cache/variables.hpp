// A variable that is set reaches a cached job, and counts, if the job's command or a source that it reads names it. One
// that looks like a secret is held back.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "jobs/job.hpp"
#include "stores/cache/facts.hpp"

namespace assay {

class NamedVariables {
 public:
  explicit NamedVariables(const Environment& caller);

  /// Those that reach the job for being among `names`. Notes those that are held back.
  Environment reaching(const Job& job, const NameHashes& names);

  /// One for each secret that was held back.
  std::vector<std::string> hints();

 private:
  const Environment& caller_;
  std::vector<std::uint32_t> hashes_;  ///< Of the caller's names, in order.

  std::mutex mutex_;
  std::map<std::string, std::set<std::string>> held_back_;  ///< From which jobs.
};

/// Salted, so that one table of guesses does not serve for every job. A path in the workspace is spelled from `root`.
std::vector<KeyPart> parts_of(const Job& job, const Environment& variables, const std::string& root);

/// The names in the job's command, and in the files of the workspace that the command names.
NameHashes names_in_command(const Job& job, const std::string& root);

/// The names in those of the files that are sources.
NameHashes names_in_files(const std::vector<std::string>& paths, const std::string& root);

}  // namespace assay
