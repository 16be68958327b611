#include "cache/outputs/restore.hpp"

#include <algorithm>
#include <atomic>
#include <ranges>
#include <set>

#include "cache/outputs/ownership.hpp"
#include "cache/outputs/tree_editor.hpp"
#include "support/parallel.hpp"
#include "support/sorted.hpp"

namespace assay {
namespace {

constexpr std::size_t files_per_thread = 256;
constexpr std::uint64_t largest_direct_write = 64 << 10;

/// Copies outputs out of an entry's blobs, keeping the last blob open.
class BlobReader {
 public:
  BlobReader(const BlobStore& store, const std::vector<Blob>& blobs) : store_(store), blobs_(blobs) {}

  void copy(const Output& output, int file) {
    if (output.size == 0) {
      return;
    }
    if (!blob_ || open_index_ != output.blob) {
      blob_ = store_.open(blobs_.at(output.blob));
      open_index_ = output.blob;
    }

    if (output.size > largest_direct_write) {
      copy_range(blob_.get(), output.offset, output.size, file);
      return;
    }

    buffer_.resize(output.size);
    if (read_at(blob_.get(), buffer_, output.offset) != output.size) {
      throw Error("its stored bytes are cut short");
    }
    write_all(file, buffer_);
  }

 private:
  const BlobStore& store_;
  const std::vector<Blob>& blobs_;
  Descriptor blob_;
  std::uint32_t open_index_ = 0;
  std::string buffer_;
};

Scan look_at_outputs(const Subject& subject, const Entry& entry) {
  Scan present;
  if (subject.rules.outputs) {
    present = subject.scan_outputs();
  } else if (entry.outputs.empty()) {
    return present;
  } else {
    std::vector<std::string> paths;
    paths.reserve(entry.outputs.size());
    for (const Output& output : entry.outputs) {
      paths.push_back(output.path);
    }
    present = find_paths(subject.disk, paths, subject.recall(Subject::Side::outputs));
  }

  read_contents(subject.disk, present);
  return present;
}

/// Git has been asked since the file was looked at, and blobs read. Its ctime also moves when another name of it goes.
void confirm_unedited(const Disk& disk, const Seen& file) {
  FileStatus now = disk.status(file.path);
  now.changed_ns = file.status.changed_ns;
  if (now.exists() && now != file.status) {
    throw Error("{} changed a moment ago", shown_path(file.path));
  }
}

/// Children come after their folder in sorted order, so this goes backwards.
void remove_paths(const Disk& disk, TreeEditor& editor, const std::vector<const Seen*>& files,
                  const std::vector<const Seen*>& folders) {
  for (const Seen* file : files) {
    confirm_unedited(disk, *file);
    editor.remove_file(file->path);
  }
  for (const Seen* folder : std::views::reverse(folders)) {
    editor.remove_folder(folder->path);
  }
}

}  // namespace

Restore::Restore(const Subject& subject, const Entry& entry)
    : subject_(subject), entry_(entry), present_(look_at_outputs(subject, entry)) {
  pair_up(present_.files, &Seen::path, entry.outputs, &Output::path,
          [this](const Seen* present, const Output* wanted) { compare(present, wanted); });
  check_removals();
}

void Restore::compare(const Seen* present, const Output* wanted) {
  const FileState is = present != nullptr ? present->state : FileState();
  const FileState should_be = wanted != nullptr ? wanted->state : FileState();
  if (is == should_be) {
    return;
  }
  if (wanted == nullptr && std::ranges::binary_search(entry_.manifest.bystanders, present->path)) {
    return;
  }

  if (should_be.kind != FileKind::missing) {
    writes_.push_back(wanted);
  }
  if (is.kind == FileKind::folder && should_be.kind != FileKind::folder) {
    stray_folders_.push_back(present);
  } else if (is.kind != FileKind::folder && is.kind != FileKind::missing) {
    removals_.push_back(present);
  }
}

void Restore::check_removals() {
  const std::vector<bool> allowed = Ownership(subject_).may_remove(removals_);
  for (std::size_t at = 0; at < removals_.size(); ++at) {
    if (!allowed[at]) {
      obstacles_.push_back(
          fmt::format("{} is among its outputs, and is not Assay's to replace; delete it if it is not yours",
                      shown_path(removals_[at]->path)));
    }
  }
}

bool Restore::verify_blobs() const {
  std::set<std::uint32_t> indexes;
  for (const Output* output : writes_) {
    if (output->state.kind == FileKind::file && output->size > 0) {
      indexes.insert(output->blob);
    }
  }

  const std::vector<std::uint32_t> needed(indexes.begin(), indexes.end());
  std::atomic<bool> sound = true;
  parallel_for(needed.size(), 4, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end && sound; ++at) {
      if (!subject_.context.store.blobs().verify(entry_.blobs.at(needed[at]))) {
        sound = false;
      }
    }
  });
  return sound;
}

void Restore::carry_out() {
  if (!changes_anything()) {
    if (!entry_.outputs.empty()) {
      subject_.remember(Subject::Side::outputs, present_);
    }
    return;
  }

  TreeEditor editor(subject_.disk.root());
  remove_paths(subject_.disk, editor, removals_, stray_folders_);
  for (const Output* output : writes_) {
    if (output->state.kind == FileKind::folder) {
      editor.make_folder(output->path);
    } else if (output->state.kind == FileKind::link) {
      editor.make_link(*output);
    }
  }

  Scan restored;
  write_files(restored.files);

  for (const Output* output : std::views::reverse(writes_)) {
    if (output->state.kind == FileKind::folder) {
      editor.set_folder_mode(output->path, output->state.mode);
    }
  }
  subject_.remember(Subject::Side::outputs, restored);
}

/// Files get new times in their recorded order, so one that is right already is given a new time if it has to be
/// newer than one that is written.
void Restore::write_files(std::vector<Seen>& results) const {
  std::vector<bool> is_written(entry_.outputs.size());
  std::uint32_t first_new_rank = UINT32_MAX;
  for (const Output* output : writes_) {
    if (output->state.kind == FileKind::file) {
      is_written[output - entry_.outputs.data()] = true;
      first_new_rank = std::min(first_new_rank, output->time_rank);
    }
  }

  const std::int64_t now_ns = wall_clock_ns();
  results.resize(entry_.outputs.size());

  parallel_for(results.size(), files_per_thread, [&](std::size_t begin, std::size_t end) {
    TreeEditor editor(subject_.disk.root());
    BlobReader blobs(subject_.context.store.blobs(), entry_.blobs);

    for (std::size_t at = begin; at < end; ++at) {
      const Output& output = entry_.outputs[at];
      const std::int64_t time = now_ns + output.time_rank;
      const Seen* present = present_.find(output.path);
      results[at] = {.path = output.path, .state = output.state};

      FileStatus status;
      if (is_written[at]) {
        // An incremental build would trust half a file. Declared outputs are emptied before any build.
        const bool may_be_partial = subject_.rules.outputs && output.size <= largest_direct_write;
        const auto manner = may_be_partial ? TreeEditor::Manner::in_place : TreeEditor::Manner::atomic;
        status = editor.make_file(output, time, manner, [&](int file) { blobs.copy(output, file); });
      } else if (output.state.kind == FileKind::file && output.time_rank >= first_new_rank) {
        status = editor.set_time(output.path, time);
      } else if (present != nullptr && present->state == output.state) {
        results[at].stamp = present->stamp;
      }

      // No later write can leave the very nanosecond that we chose, so this stamp is good although it is fresh.
      if (status.modified_ns == time) {
        results[at].stamp = stamp_of(status);
      }
    }
  });
}

void Restore::pretend() const {
  Pretence& pretence = subject_.context.pretence;
  for (const auto* gone : {&removals_, &stray_folders_}) {
    for (const Seen* seen : *gone) {
      pretence[seen->path] = {};
    }
  }
  for (const Output* output : writes_) {
    pretence[output->path] = output->state;
  }
}

std::vector<Seen> empty_outputs(const Subject& subject) {
  const Scan present = subject.scan_outputs();
  std::vector<const Seen*> files;
  std::vector<const Seen*> folders;
  for (const Seen& seen : present.files) {
    const bool is_folder = seen.status.kind == FileKind::folder && !seen.path.ends_with("/.git");
    (is_folder ? folders : files).push_back(&seen);
  }

  const std::vector<bool> allowed = Ownership(subject).may_remove(files);
  std::vector<const Seen*> removals;
  std::vector<Seen> bystanders;
  for (std::size_t at = 0; at < files.size(); ++at) {
    if (allowed[at]) {
      removals.push_back(files[at]);
    } else {
      bystanders.push_back(subject.disk.look(files[at]->path, files[at]->status));
    }
  }

  TreeEditor editor(subject.disk.root());
  remove_paths(subject.disk, editor, removals, folders);
  return bystanders;
}

}  // namespace assay
