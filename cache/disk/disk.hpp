// Looks at files by their portable paths. Content decides; a stamp only saves reading it again.
#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "cache/disk/places.hpp"
#include "stores/cache/cache_store.hpp"
#include "support/parallel.hpp"

namespace assay {

class Disk {
 public:
  /// `root` is the workspace's descriptor. Reading one file throws once it outlasts `time limit`, or the run.
  Disk(const Places& places, CacheStore& store, int root, const std::atomic<bool>& cancelled,
       std::optional<Duration> time_limit)
      : places_(places), store_(store), root_(root), cancelled_(cancelled), time_limit_(time_limit) {}

  [[nodiscard]] const Places& places() const { return places_; }

  [[nodiscard]] int root() const { return root_; }

  [[nodiscard]] FileStatus status(const std::string& path) const;

  /// Empty for anything but a folder that we may list.
  [[nodiscard]] std::vector<FolderEntry> list(const std::string& path) const;

  /// Fills in the rest from `snapshot.path` and `snapshot.status`. A `tap` is shown a file's bytes.
  void read(FileSnapshot& snapshot, const Tap& tap = {}) const;

  [[nodiscard]] FileSnapshot look(const std::string& path, const FileStatus& status) const;

  /// As `read`, less what the table of tools says does not count in this file. False if there is such a part.
  bool read_input(FileSnapshot& snapshot) const;

 private:
  void read_large_file(FileSnapshot& snapshot, const Tap& tap) const;
  void read_content(FileSnapshot& snapshot, const Tap& tap) const;
  void check_time_limit(const FileSnapshot& snapshot, Duration spent) const;
  [[nodiscard]] std::string_view root_to_look_for(std::string_view path) const;

  const Places& places_;
  CacheStore& store_;
  int root_;
  const std::atomic<bool>& cancelled_;
  std::optional<Duration> time_limit_;
};

/// Takes the status of many paths in sorted order. In a folder that holds several, the kernel walks only the last part.
class StatusSweep {
 public:
  explicit StatusSweep(const Disk& disk) : disk_(disk) {}

  /// `ahead` is the path a few places on, if there is one.
  FileStatus status(const std::string& path, const std::string* ahead);

  static constexpr std::size_t look_ahead = 4;

 private:
  const Disk& disk_;
  std::string_view folder_path_;
  Descriptor folder_;
};

/// Calls `visit(index, status)` for each item's `path`, on all cores if there are many.
template <typename Item, typename Visit>
void for_each_status(const Disk& disk, const std::vector<Item>& items, const Visit& visit) {
  constexpr std::size_t items_per_thread = 512;
  parallel_for(items.size(), items_per_thread, [&](std::size_t begin, std::size_t end) {
    StatusSweep sweep(disk);
    for (std::size_t at = begin; at < end; ++at) {
      const std::size_t ahead = at + StatusSweep::look_ahead;
      visit(at, sweep.status(items[at].path, ahead < end ? &items[ahead].path : nullptr));
    }
  });
}

}  // namespace assay
