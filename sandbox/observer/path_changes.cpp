#include "sandbox/observer/path_changes.hpp"

#include <cstdio>

namespace assay {

void record_alteration(PathTree& tree, PathNode* node) {
  if (node != nullptr) {
    node->use_content();
    if (node->may_exist()) {
      tree.change(*node);
    }
  }
}

void record_creation(PathTree& tree, PathNode* node) {
  if (node != nullptr) {
    const bool sought = node->access.sought;
    node->consult();
    node->access.sought = sought;
    node->access.creation_tried = true;

    if (node->kind == FileKind::missing) {
      tree.replace(*node);
    }
  }
}

void record_removal(PathTree& tree, PathNode* node) {
  if (node != nullptr) {
    node->list();  // A folder goes only if it is empty.
    if (node->may_exist()) {
      tree.replace(*node);
    }
  }
}

void record_rename(PathTree& tree, PathNode* from, PathNode* to, unsigned flags) {
  if (from != nullptr) {
    from->use_content();
  }
  if (from == nullptr || to == nullptr || !from->may_exist()) {
    return;
  }

  // Only a file that takes the place of a file, or of nothing, does so whatever was there.
  if (flags != 0 || from->kind == FileKind::folder || to->kind == FileKind::folder) {
    to->list();
  }
  if (from == to || ((flags & RENAME_NOREPLACE) != 0 && to->kind != FileKind::missing && !to->access.written)) {
    return;
  }

  if ((flags & RENAME_EXCHANGE) != 0) {
    to->use_content();
  }
  if (from->kind == FileKind::folder) {
    tree.move_contents(*from, *to);
  }
  if (to->kind == FileKind::folder && (flags & RENAME_EXCHANGE) != 0) {
    tree.move_contents(*to, *from);
  }
  tree.replace(*from);
  tree.replace(*to);
}

/// The source is as good as read. It is written too: its change time moves, and so will its bytes with the new name's.
void record_hard_link(PathTree& tree, PathNode* source, PathNode* name) {
  if (source != nullptr) {
    source->use_content();
  }
  if (source != nullptr && source->may_exist()) {
    tree.add_name(*source);
    source->access.opened = true;
  }
  record_creation(tree, name);
}

}  // namespace assay
