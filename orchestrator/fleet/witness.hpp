// Carries an observation from a node to the machine whose cache is to judge it.
//
// The cache takes a file's status as proof of what a job read, and a node's statuses prove nothing here. So the node
// adds the digest of each file, and the run puts the local status in only where the local file has that same content.
#pragma once

#include <map>
#include <mutex>

#include "orchestrator/fleet/protocol.hpp"

namespace assay {

/// Saves reading the same compiler for every job. Safe on any thread.
class DigestMemo {
 public:
  /// As `Access::content` has it, for the file or link with that status. Nothing if it cannot be read.
  std::optional<Digest> content_of(const std::string& path, const FileStatus& status);

  std::string save();
  void load(std::string_view saved);

 private:
  struct Known {
    Stamp stamp = no_stamp;
    Digest content;
  };

  std::mutex mutex_;
  std::map<std::string, Known> known_;
};

/// On the node, once the job has ended.
void attest_observation(Observation& observation, const StepOrder& order, DigestMemo& memo);

/// Here, before the job's changes are brought back. Where the machines differ, the result will not be stored.
void localise_observation(Observation& observation, const StepOrder& order, const std::string& node, DigestMemo& memo);

/// Keeps the result out of the cache, for the first reason given.
void note_gap(Observation& observation, std::string gap);

}  // namespace assay
