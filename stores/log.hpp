// A job's log: its exact bytes, with their stream, chunk boundaries and timing.
//
// A log is a sequence of frames: stream (1 byte), microseconds since the start (8), length (4), the bytes, and an
// XXH3-128 of all that, seeded with the frame's offset. A frame of stream 0 ends it, so a cut log never looks whole.
// A short log stays in memory and is stored inside its record; a longer one is a file that starts with `log_magic`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "jobs/events.hpp"
#include "support/descriptor.hpp"

namespace assay {

inline constexpr std::string_view log_magic = "assay log 1\n";

/// A finished log: its `frames` themselves, or else the `path` of its file.
struct Log {
  std::string frames;
  std::string path;
};

/// Removes the file of a log that nobody keeps.
void discard(const std::optional<Log>& log);

struct Frame {
  Stream stream = Stream::out;
  Duration at{};
  std::string_view bytes;  ///< Valid until the reader's next call.
};

class LogWriter {
 public:
  /// Names a new file, when the log outgrows memory. Without one, a log stays in memory whatever its size.
  using Spill = std::function<std::string()>;

  explicit LogWriter(Spill spill = {}) : spill_(std::move(spill)) {}

  LogWriter(LogWriter&&) = default;
  LogWriter& operator=(LogWriter&&) = delete;

  /// Removes the file of a log that was never finished.
  ~LogWriter();

  /// Throws `SystemError` if the disk fails.
  void append(const Frame& frame);
  Log finish();

  /// Empty until the log has spilled.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  void put(std::uint8_t stream, Duration at, std::string_view bytes);

  Spill spill_;
  std::string pending_;
  std::string path_;
  Descriptor file_;
  std::uint64_t offset_ = 0;
};

class LogReader {
 public:
  /// Throws `Error` if the file cannot be opened. From then on, deleting the file does no harm.
  explicit LogReader(Log log);

  /// Nothing at the end, or at the end of what has been written so far. Throws `DecodeError` at a damaged frame.
  std::optional<Frame> next();

  /// Whether `next` has met the closing frame.
  [[nodiscard]] bool finished() const { return finished_; }

  /// Where the next frame starts. `seek` takes only what this returned, or 0.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

  void seek(std::uint64_t offset);

  /// Reads it all and goes back to the start. Throws `DecodeError` unless it is whole.
  void verify();

 private:
  std::optional<std::string_view> peek(std::size_t size);

  Descriptor file_;
  std::string buffer_;
  std::uint64_t buffer_offset_ = 0;
  std::size_t buffered_ = 0;
  std::uint64_t offset_ = 0;
  bool finished_ = false;
};

}  // namespace assay
