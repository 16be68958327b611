// What each way of changing a path consults and writes. A null path is one that the call cannot reach.
#pragma once

#include "sandbox/observer/path_tree.hpp"

namespace assay {

/// In place: size, mode, owner, times or attributes.
void record_alteration(PathTree& tree, PathNode* node);

/// Of something that must not be there yet.
void record_creation(PathTree& tree, PathNode* node);

void record_removal(PathTree& tree, PathNode* node);

/// With the flags of `renameat2`.
void record_rename(PathTree& tree, PathNode* from, PathNode* to, unsigned flags);

void record_hard_link(PathTree& tree, PathNode* source, PathNode* name);

}  // namespace assay
