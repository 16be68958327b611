// Makes one machine's changes in the other's copy of the tree, never through a link.
#pragma once

#include "cache/outputs/tree_editor.hpp"
#include "fleet/tree/contents.hpp"
#include "fleet/tree/tree.hpp"

namespace assay {

/// The changes are sorted, and each `before` is what is there now. Each `after` gets its stamp here. `manner` is that
/// for new files: one that is replaced stays whole until its successor is. A folder that holds more is not removed.
void apply_changes(int root, std::vector<TreeChange>& changes, const ContentFolder& contents,
                   TreeEditor::Manner manner);

}  // namespace assay
