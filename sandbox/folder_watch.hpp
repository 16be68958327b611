// Says where a tree may have changed, so that the rest need not be looked at. Safe on any thread.
//
// It uses inotify itself, because libuv keeps quiet about events that were lost.
#pragma once

#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "support/descriptor.hpp"

namespace assay {

struct FolderEvents {
  std::vector<std::string> paths;  ///< At or below which something has happened.
  bool some_were_lost = false;
};

class FolderWatch {
 public:
  /// Throws an `Error` that names the setting to raise if the system has no more.
  FolderWatch();

  /// The folder at `place`, without those in it, under the name `path`. Must come before it is listed. One that has
  /// gone or is unreadable is passed over. Throws as the constructor does.
  void watch(const std::string& place, const std::string& path);
  void forget(const std::string& path);

  /// All since the last call. Never waits.
  FolderEvents take_events();

  /// Readable while there are events.
  [[nodiscard]] int descriptor() const { return events_.get(); }

 private:
  std::mutex mutex_;
  Descriptor events_;
  std::unordered_map<int, std::string> folders_;  ///< By the number of its watch.
  std::unordered_map<std::string, int> numbers_;
};

/// If not, another machine can change the folder without any event.
bool is_on_local_disk(int folder);

}  // namespace assay
