#include "fleet/tree/apply.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <ranges>

#include "support/parallel.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t changes_per_thread = 256;

void clear_the_way(TreeEditor& editor, const TreeChange& change) {
  const bool keeps_its_kind = change.before.state.kind == change.after.state.kind && !change.after.is(FileKind::link);
  if (keeps_its_kind || change.before.is(FileKind::missing)) {
    return;
  }

  if (change.before.is(FileKind::folder)) {
    editor.remove_folder(change.path());
  } else {
    editor.remove_file(change.path());
  }
}

FileStatus write_changed_file(int root, TreeEditor& editor, const TreeChange& change, const ContentFolder& contents,
                              TreeEditor::Manner manner) {
  const TreeFile& file = change.after;
  if (change.before.state == file.state) {
    return editor.set_time(file.path, file.modified_ns);
  }

  const auto fill = [&](int to) {
    if (change.needs_content()) {
      contents.copy_to(to, file.state.content);
    } else {
      const auto old = Descriptor::open_at(root, file.path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
      copy_range(old.get(), 0, status_of("", old.get()).size, to);
    }
  };
  if (!change.before.is(FileKind::file)) {
    return editor.make_file({file.path, file.state}, file.modified_ns, manner, fill);
  }

  // The editor has just come this way without meeting a link, and keeps the folder writable.
  const std::string draft = join_path(parent_path(file.path), draft_name(file_name(file.path)));
  editor.remove_file(draft);
  editor.make_file({draft, file.state}, file.modified_ns, TreeEditor::Manner::in_place, fill);
  if (::renameat(root, draft.c_str(), root, file.path.c_str()) != 0) {
    const int code = errno;
    editor.remove_file(draft);
    throw SystemError(code, "cannot replace " + printable(file.path));
  }
  return status_of(file.path, root);
}

void write_changed_files(int root, std::span<TreeChange> changes, const ContentFolder& contents,
                         TreeEditor::Manner manner) {
  TreeEditor editor(root);
  for (TreeChange& change : changes) {
    change.after.stamp = no_stamp;
    if (!change.after.is(FileKind::file)) {
      continue;
    }

    // A later write would move the time that we chose, so the stamp is good although it is fresh.
    const FileStatus status = write_changed_file(root, editor, change, contents, manner);
    change.after.stamp = stamp_of(status);
  }
}

}  // namespace

void apply_changes(int root, std::vector<TreeChange>& changes, const ContentFolder& contents,
                   TreeEditor::Manner manner) {
  TreeEditor editor(root);
  for (const TreeChange& change : std::views::reverse(changes)) {
    clear_the_way(editor, change);
  }

  for (const TreeChange& change : changes) {
    if (change.after.is(FileKind::folder)) {
      editor.make_folder(change.path());
    } else if (change.after.is(FileKind::link)) {
      editor.make_link({change.path(), change.after.state, change.after.link_target});
    }
  }

  parallel_for(changes.size(), changes_per_thread, [&](std::size_t begin, std::size_t end) {
    write_changed_files(root, std::span(changes).subspan(begin, end - begin), contents, manner);
  });

  for (const TreeChange& change : std::views::reverse(changes)) {
    if (change.after.is(FileKind::folder)) {
      editor.set_folder_mode(change.path(), change.after.state.mode);
    }
  }
}

}  // namespace assay
