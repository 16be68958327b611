// The two parts that Assay plays on a cluster's node. Both talk to the run through their standard streams.
//
// For one run, a node has one private folder: this program, every content that was sent there, and the replicas.
#pragma once

#include <string>

namespace assay {

/// Waits until the run has gone, however it went, and removes the folder.
void hold_node_folder(const std::string& folder);

/// Runs one job, as protocol.hpp describes.
void serve_step(const std::string& folder);

}  // namespace assay
