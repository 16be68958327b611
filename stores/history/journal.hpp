// A run's journal: one file, which its run appends to while other processes read it.
//
// The file is `journal_magic` and then blocks: length (4 bytes), the entries, and an XXH3 of them seeded with the
// block's offset (8). A reader takes whole blocks only, so a write in progress, a crash and damage all look like the
// end. The writer holds a POSIX record lock, not a `flock`, because the kernel names the holder of one: nothing in the
// file decides which process `stop` signals. Such a lock goes when its process closes any descriptor of the file, so a
// process does not read a journal that it is writing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/clock.hpp"
#include "support/descriptor.hpp"

namespace assay {

inline constexpr std::string_view journal_magic = "assay run 1\n";
inline constexpr std::size_t journal_block_overhead = 12;

struct HistoryLimits {
  std::size_t runs = 100;
  std::uint64_t bytes = 4'000'000;
};

/// The name of a journal. Names sort by `start`.
std::string journal_name(Timestamp start);

/// The names of the journals in `folder`, newest first. A folder that cannot be listed has none.
std::vector<std::string> list_journals(const std::string& folder);

/// Removes the oldest journals until the rest are within the limits. It spares `keep` and those still being written.
void prune_journals(const std::string& folder, const HistoryLimits& limits, std::string_view keep);

/// Every failure throws `SystemError`.
class JournalWriter {
 public:
  JournalWriter(const std::string& folder, const std::string& name);

  void append(std::string_view block);

 private:
  Descriptor file_;
  std::uint64_t offset_ = 0;
};

class JournalReader {
 public:
  /// Throws `SystemError` if the file cannot be opened. From then on, deleting the file does no harm.
  explicit JournalReader(const std::string& path);

  /// Nothing at the end of what is whole so far.
  std::optional<std::string> next();

  [[nodiscard]] bool has_writer() const;

  /// Asks the writer to end its run. False if it has gone, or is beyond our reach.
  [[nodiscard]] bool stop() const;

 private:
  Descriptor file_;
  std::uint64_t offset_ = 0;
};

}  // namespace assay
