#include "cache/look_up/moved_log.hpp"

#include <array>
#include <cctype>

namespace assay {
namespace {

bool continues_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '-';
}

/// For one stream, however it is cut into pieces.
class PathReplacer {
 public:
  PathReplacer(std::string_view from, std::string_view to) : from_(from), to_(to) {}

  /// Holds back an end that could be the start of the path, or the whole of it.
  std::string feed(std::string_view bytes, bool is_last = false) {
    held_ += bytes;
    std::string done;
    std::size_t next = 0;
    for (std::size_t at = held_.find(from_); at != std::string::npos && (is_last || at + from_.size() < held_.size());
         at = held_.find(from_, next)) {
      done.append(held_, next, at - next);
      next = at + from_.size();
      is_ambiguous_ = is_ambiguous_ ||
                      ends_in_name(before_ + done.substr(done.size() - std::min(done.size(), context))) ||
                      continues_name(held_[next]);
      done += to_;
    }

    std::size_t end = is_last ? held_.size() : std::max(next, held_.size() - std::min(held_.size(), from_.size()));
    while (end < held_.size() && !from_.starts_with(std::string_view(held_).substr(end))) {
      ++end;
    }
    done.append(held_, next, end - next);
    held_.erase(0, end);

    before_ += done.substr(done.size() - std::min(done.size(), context));
    before_.erase(0, before_.size() - std::min(before_.size(), context));
    return done;
  }

  [[nodiscard]] bool is_ambiguous() const { return is_ambiguous_; }

 private:
  static constexpr std::size_t context = 32;

  /// The `m` that ends a colour is no part of one.
  static bool ends_in_name(std::string_view text) {
    const std::size_t opening = text.substr(0, text.size() - 1).find_last_not_of("0123456789;");
    const bool is_colour = text.ends_with('m') && opening != std::string_view::npos && text[opening] == '[';
    return !text.empty() && continues_name(text.back()) && !is_colour;
  }

  std::string_view from_;
  std::string_view to_;
  std::string held_;
  std::string before_;
  bool is_ambiguous_ = false;
};

}  // namespace

std::optional<Log> move_log(LogReader& log, std::string_view from, std::string_view to, LogWriter writer) {
  std::array replacers{PathReplacer(from, to), PathReplacer(from, to)};
  Duration at{};
  const auto append = [&](Stream stream, std::string_view bytes, bool is_last) {
    if (const std::string moved = replacers.at(stream == Stream::out ? 0 : 1).feed(bytes, is_last); !moved.empty()) {
      writer.append({stream, at, moved});
    }
  };

  while (const auto frame = log.next()) {
    at = frame->at;
    append(frame->stream, frame->bytes, false);
  }
  append(Stream::out, {}, true);
  append(Stream::err, {}, true);

  if (replacers[0].is_ambiguous() || replacers[1].is_ambiguous()) {
    return std::nullopt;
  }
  return writer.finish();
}

}  // namespace assay
