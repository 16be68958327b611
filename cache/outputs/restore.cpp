#include "cache/outputs/restore.hpp"

#include <algorithm>
#include <atomic>
#include <ranges>
#include <set>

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

/// Git has been asked since the file was looked at, and blobs read. Its ctime also moves when another name of it goes.
void confirm_unedited(const Disk& disk, const FileSnapshot& file) {
  FileStatus now = disk.status(file.path);
  now.changed_ns = file.status.changed_ns;
  if (now.exists() && now != file.status) {
    throw Error("{} changed a moment ago", shown_path(file.path));
  }
}

/// Files get new times in their recorded order, so one that is right already is given a new time if it has to be newer
/// than one that is written. What the job reads comes last: until then nothing vouches for a restore that is cut short.
void write_files(const JobScope& scope, const Entry& entry, RestorePlan& plan) {
  const std::vector<OutputTraits>& traits = entry.details->traits;
  std::vector<bool> is_written(entry.outputs.size());
  std::uint32_t first_new_rank = UINT32_MAX;
  for (const std::size_t at : plan.writes) {
    if (entry.outputs[at].state.kind == FileKind::file) {
      is_written[at] = true;
      first_new_rank = std::min(first_new_rank, entry.outputs[at].time_rank);
    }
  }

  const std::int64_t now_ns = wall_clock_ns();
  for (const bool blind : {true, false}) {
    parallel_for(entry.outputs.size(), files_per_thread, [&](std::size_t begin, std::size_t end) {
      TreeEditor editor(scope.disk.root());
      BlobReader blobs(scope.context.store.blobs(), entry.blobs);

      for (std::size_t at = begin; at < end; ++at) {
        const Output& output = entry.outputs[at];
        if (traits[at].blind != blind || output.state.kind != FileKind::file || output.time_rank < first_new_rank) {
          continue;
        }

        const std::int64_t time = now_ns + output.time_rank;
        const FileStatus status = is_written[at] ? editor.make_file(output, time, TreeEditor::Manner::atomic,
                                                                    [&](int file) { blobs.copy(output, file); })
                                                 : editor.set_time(output.path, time);

        // No later write can leave the very nanosecond that we chose, so this stamp is good although it is fresh.
        plan.present[at].stamp = status.modified_ns == time ? stamp_of(status) : no_stamp;
      }
    });
  }
}

void write_outputs(const JobScope& scope, const Entry& entry, RestorePlan& plan) {
  TreeEditor editor(scope.disk.root());
  for (const std::size_t at : plan.writes) {
    const Output& output = entry.outputs[at];
    plan.present[at].stamp = no_stamp;
    if (output.state.kind == FileKind::folder) {
      editor.make_folder(output.path);
    } else if (output.state.kind == FileKind::link) {
      editor.make_link(output);
    }
  }

  write_files(scope, entry, plan);
  for (const std::size_t at : std::views::reverse(plan.writes)) {
    if (entry.outputs[at].state.kind == FileKind::folder) {
      editor.set_folder_mode(entry.outputs[at].path, entry.outputs[at].state.mode);
    }
  }
}

}  // namespace

bool verify_blobs(const BlobStore& store, const Entry& entry, const RestorePlan& plan) {
  std::set<std::uint32_t> indexes;
  for (const std::size_t at : plan.writes) {
    if (const Output& output = entry.outputs[at]; output.state.kind == FileKind::file && output.size > 0) {
      indexes.insert(output.blob);
    }
  }

  const std::vector<std::uint32_t> needed(indexes.begin(), indexes.end());
  std::atomic<bool> sound = true;
  parallel_for(needed.size(), 4, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end && sound; ++at) {
      if (!store.verify(entry.blobs.at(needed[at]))) {
        sound = false;
      }
    }
  });
  return sound;
}

void remove_files(const Disk& disk, const std::vector<MadeFile>& files) {
  TreeEditor editor(disk.root());
  for (const bool blind : {false, true}) {
    for (const MadeFile& file : files) {
      if (file.traits.blind == blind && file.state.kind != FileKind::folder) {
        confirm_unedited(disk, file);
        editor.remove_file(file.path);
      }
    }
  }

  // Children come after their folder.
  for (const MadeFile& file : std::views::reverse(files)) {
    if (file.state.kind == FileKind::folder) {
      editor.remove_folder(file.path);
    }
  }
}

std::vector<MadeFile> carry_out(const JobScope& scope, const Footprint& footprint, const Entry& entry,
                                RestorePlan plan) {
  if (plan.changes_files()) {
    remove_files(scope.disk, plan.removals);
    write_outputs(scope, entry, plan);
  }

  std::vector<MadeFile> made;
  made.reserve(entry.outputs.size());
  pair_up(footprint.files, &MadeFile::path, entry.outputs, &Output::path,
          [&](const MadeFile* earlier, const Output* output) {
            if (output == nullptr) {
              if (earlier->traits.owner != Owner::job ||
                  (earlier->state.kind == FileKind::folder && scope.disk.status(earlier->path).exists())) {
                made.push_back(*earlier);
                made.back().in_last_result = false;
              }
              return;
            }

            // A folder that the result found in place is the job's own if this restore had to make it.
            const auto at = static_cast<std::size_t>(output - entry.outputs.data());
            OutputTraits traits = entry.details->traits[at];
            if (output->state.kind == FileKind::folder && (earlier != nullptr || !plan.present[at].status.exists())) {
              traits.owner = Owner::job;
            }
            if (traits.owner != Owner::user) {
              const bool contains_root = !entry.manifest.bound_root.empty();
              made.push_back({{output->path, output->state, plan.present[at].stamp, contains_root}, traits});
            }
          });
  return made;
}

}  // namespace assay
