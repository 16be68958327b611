// Looks at files by their portable paths. Content decides; a stamp only saves reading it again.
#pragma once

#include <functional>
#include <string>

#include "cache/disk/places.hpp"
#include "stores/cache/cache_store.hpp"
#include "support/parallel.hpp"

namespace assay {

/// An XXH3 of a path's whole status. If it is as before, so is the content.
using Stamp = std::uint64_t;

/// Matches nothing. It stands for a file so fresh that another write could share its timestamps.
inline constexpr Stamp no_stamp = 0;

Stamp stamp_of(const FileStatus& status);

/// The stamp to remember for what is read after `now_ns`.
Stamp lasting_stamp(const FileStatus& status, std::int64_t now_ns);

/// A path, and what was found there.
struct Seen {
  std::string path;
  FileState state;
  Stamp stamp = no_stamp;
  bool names_root = false;  ///< Its content holds the workspace's absolute path.

  // Not remembered between runs:
  FileStatus status;
  bool is_read = false;  ///< If not, only `path` and `status` are known.

  static auto fields(auto& self, auto visit) { return visit(self.path, self.state, self.stamp, self.names_root); }
};

class Disk {
 public:
  using Tap = std::function<void(std::string_view)>;

  Disk(const Places& places, CacheStore& store);

  [[nodiscard]] const Places& places() const { return places_; }

  [[nodiscard]] int root() const { return root_.get(); }

  [[nodiscard]] FileStatus status(const std::string& path) const;

  /// Empty for anything but a folder that we may list.
  [[nodiscard]] std::vector<FolderEntry> list(const std::string& path) const;

  /// Fills in the rest from `seen.path` and `seen.status`. A `tap` is shown a file's bytes.
  void read(Seen& seen, const Tap& tap = {}) const;

  [[nodiscard]] Seen look(const std::string& path, const FileStatus& status) const;

  /// The state that goes with a status and a content.
  [[nodiscard]] static FileState state_of(std::string_view path, const FileStatus& status, const Digest& content = {});

 private:
  void read_large_file(Seen& seen, const Tap& tap) const;
  void read_file(Seen& seen, const Tap& tap) const;
  [[nodiscard]] std::string_view root_to_look_for(std::string_view path) const;

  const Places& places_;
  CacheStore& store_;
  Descriptor root_;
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

/// Whether a portable path lies in the workspace.
bool is_in_workspace(std::string_view path);

}  // namespace assay
