// Reads any part of a log of any size, by byte or by line, through a sparse index.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <vector>

#include "serve/logs/lines.hpp"
#include "stores/history/recorded_run.hpp"
#include "stores/log.hpp"

namespace assay {

/// The start of a frame.
struct LogMark {
  std::uint64_t frame = 0;  ///< For `LogReader::seek`.
  std::uint64_t byte = 0;   ///< In the job's output.
  LinePlace place;
  Duration at{};
};

struct LogIndex {
  std::vector<LogMark> marks;  ///< Close together in both bytes and time.
  LogMark end;                 ///< Its time is that of the last frame.

  /// Takes in the frames past `end`.
  void extend(LogReader& reader);
};

struct LogLine {
  std::uint64_t number = 0;
  std::string_view bytes;  ///< Valid while the line is visited.
  Duration at{};           ///< When its end was printed.
};

/// A log as it was when this was opened.
class LogView {
 public:
  /// Returns whether to go on.
  using LineVisitor = std::function<bool(const LogLine&)>;

  LogView(LogReader reader, LogIndex index) : reader_(std::move(reader)), index_(std::move(index)) {}

  [[nodiscard]] const LogIndex& index() const { return index_; }

  /// The output from `byte` to the end of its frame. Reading on from there costs no search.
  std::optional<Frame> read_from(std::uint64_t byte);

  void visit_lines(std::uint64_t first, const LineVisitor& visit);

 private:
  /// To the last mark that `is_early`, or else to the start.
  LogMark seek(const std::function<bool(const LogMark&)>& is_early);
  std::optional<Frame> next();

  LogReader reader_;
  LogIndex index_;
  std::uint64_t byte_ = 0;  ///< Where the reader stands.
};

/// Remembers the indexes of the files that were opened last. Safe on any thread.
class LogViews {
 public:
  /// Throws `HttpError` if the log's file is damaged, or has gone and its job has `finished`.
  LogView open(const RecordedLog& log, bool finished);

 private:
  LogIndex recall(const std::string& path);
  void remember(const std::string& path, const LogIndex& index);

  std::mutex mutex_;
  std::list<std::pair<std::string, LogIndex>> recent_;
};

}  // namespace assay
