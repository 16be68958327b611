#include "serve/logs/log_view.hpp"

#include <algorithm>

#include "serve/http/message.hpp"
#include "support/encoding.hpp"

namespace assay {
namespace {

constexpr std::uint64_t bytes_between_marks = 128 << 10;
constexpr std::chrono::milliseconds time_between_marks{20};

/// Older logs get marks less often, so that the index of a service that talks for days stays small.
constexpr int marks_in_a_lifetime = 5000;
constexpr std::size_t remembered_indexes = 8;

LogView view_of_chunks(const std::vector<journal::Printed>& chunks) {
  LogWriter writer;
  for (const journal::Printed& chunk : chunks) {
    writer.append({chunk.stream, chunk.at, chunk.bytes});
  }

  LogReader reader(writer.finish());
  LogIndex index;
  index.extend(reader);
  return {std::move(reader), std::move(index)};
}

}  // namespace

void LogIndex::extend(LogReader& reader) {
  reader.seek(end.frame);
  while (const auto frame = reader.next()) {
    end.at = std::max(end.at, frame->at);
    const Duration interval = std::max<Duration>(time_between_marks, end.at / marks_in_a_lifetime);
    if (marks.empty() || end.byte - marks.back().byte >= bytes_between_marks || end.at - marks.back().at >= interval) {
      marks.push_back(end);
    }

    for (std::string_view rest = frame->bytes; !rest.empty();) {
      end.place.advance(rest);
    }
    end.byte += frame->bytes.size();
    end.frame = reader.offset();
  }
  reader.seek(0);
}

std::optional<Frame> LogView::read_from(std::uint64_t byte) {
  if (byte >= index_.end.byte) {
    return std::nullopt;
  }
  if (byte != byte_) {
    seek([byte](const LogMark& mark) { return mark.byte <= byte; });
  }

  while (auto frame = next()) {
    if (byte_ > byte) {
      frame->bytes.remove_prefix(frame->bytes.size() - (byte_ - byte));
      return frame;
    }
  }
  throw DecodeError("the log is cut short");
}

void LogView::visit_lines(std::uint64_t first, const LineVisitor& visit) {
  LinePlace place = seek([first](const LogMark& mark) { return mark.place.lines() <= first; }).place;
  std::string begun;

  while (const auto frame = next()) {
    for (std::string_view rest = frame->bytes; !rest.empty();) {
      const std::uint64_t number = place.line;
      const std::string_view piece = place.advance(rest);
      if (number < first) {
        continue;
      }

      if (place.line == number) {
        begun += piece;
      } else if (visit({number, begun.empty() ? piece : std::string_view(begun.append(piece)), frame->at})) {
        begun.clear();
      } else {
        return;
      }
    }
  }

  if (!begun.empty()) {
    visit({place.line, begun, index_.end.at});
  }
}

LogMark LogView::seek(const std::function<bool(const LogMark&)>& is_early) {
  const auto late = std::ranges::partition_point(index_.marks, is_early);
  const LogMark mark = late == index_.marks.begin() ? LogMark() : *std::prev(late);
  reader_.seek(mark.frame);
  byte_ = mark.byte;
  return mark;
}

std::optional<Frame> LogView::next() {
  const auto frame = byte_ < index_.end.byte ? reader_.next() : std::nullopt;
  byte_ += frame ? frame->bytes.size() : 0;
  return frame;
}

LogView LogViews::open(const RecordedLog& log, bool finished) {
  if (log.path.empty()) {
    return view_of_chunks(log.chunks);
  }

  try {
    LogReader reader({.path = log.path});
    LogIndex index = recall(log.path);
    index.extend(reader);
    remember(log.path, index);
    return {std::move(reader), std::move(index)};
  } catch (const DecodeError& error) {
    throw HttpError(HttpStatus::gone, "{}", error.what());
  } catch (const SystemError& error) {
    if (error.code() != ENOENT) {
      throw;
    }

    // A job that is retried removes its file a moment before the journal tells us so.
    if (!finished) {
      return view_of_chunks(log.chunks);
    }
    throw HttpError(HttpStatus::gone, "this log is gone: the cache has evicted it, or was cleared");
  }
}

LogIndex LogViews::recall(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(recent_, path, &decltype(recent_)::value_type::first);
  return found == recent_.end() ? LogIndex() : found->second;
}

void LogViews::remember(const std::string& path, const LogIndex& index) {
  const std::scoped_lock lock(mutex_);
  recent_.remove_if([&](const auto& entry) { return entry.first == path; });
  recent_.emplace_front(path, index);
  recent_.resize(std::min(recent_.size(), remembered_indexes));
}

}  // namespace assay
