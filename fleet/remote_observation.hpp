// Carries an observation from a node to the machine whose cache is to judge it.
//
// The cache takes a file's status as proof of what a job read, and a node's statuses prove nothing here. So the node
// adds the digest of each file, and the run puts the local status in only where the local file has that same content.
#pragma once

#include "fleet/protocol.hpp"

namespace assay {

/// As `DigestMemo::content_of`. It is called on several threads at once.
using ContentOf = std::function<std::optional<Digest>(const std::string& path, const FileStatus& status)>;

/// On the node, once the job has ended.
void add_digests(Observation& observation, const StepOrder& order, const ContentOf& content_of);

/// Here, before the job's changes are brought back. Where the machines differ, the result will not be stored.
void localise_observation(Observation& observation, const StepOrder& order, const std::string& node,
                          const ContentOf& content_of);

/// Keeps the result out of the cache, for the first reason given.
void note_gap(Observation& observation, std::string gap);

}  // namespace assay
