#include "orchestrator/serve/logs/lines.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "orchestrator/serve/limits.hpp"

namespace assay {
namespace {

constexpr std::size_t most_continuation_bytes = 3;

/// 0 for ASCII, 1 for a byte inside a character, and else the length of the character that it starts.
std::size_t leading_ones(char byte) {
  return static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(byte)));
}

/// Just past the last return to the first column; 0 if there is none.
std::size_t start_of_last_drawing(std::string_view line) {
  std::size_t start = 0;
  for (const std::string_view mark : std::array{"\r", "\x1b[G", "\x1b[0G", "\x1b[1G"}) {
    const std::size_t found = line.rfind(mark);
    start = found == std::string_view::npos ? start : std::max(start, found + mark.size());
  }
  return start;
}

bool may_redraw(std::string_view line) {
  constexpr auto absent = std::string_view::npos;
  return line.find('\r') != absent || (line.find('\x1b') != absent && line.find('G') != absent);
}

void fold_case(std::string& text) {
  for (char& letter : text) {
    letter = static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
  }
}

}  // namespace

std::string_view LinePlace::advance(std::string_view& rest) {
  constexpr std::size_t longest = serve_limits::line_bytes;
  std::size_t room = longest - std::min(column, longest);
  while (room < rest.size() && column + room < longest + most_continuation_bytes && leading_ones(rest[room]) == 1) {
    ++room;
  }

  const std::size_t line_feed = rest.substr(0, room + 1).find('\n');
  const std::string_view piece = rest.substr(0, line_feed == std::string_view::npos ? room : line_feed + 1);
  rest.remove_prefix(piece.size());

  column += piece.size();
  if (line_feed != std::string_view::npos || !rest.empty()) {
    *this = {.line = line + 1};
  }
  return piece;
}

std::string_view visible_text(std::string_view line, KeptEscapes kept, std::string& scratch) {
  line = line.substr(0, line.find_last_not_of("\r\n") + 1);
  line.remove_prefix(may_redraw(line) ? start_of_last_drawing(line) : 0);
  return EscapeFilter(kept).filter(line, scratch);
}

LineSearch::LineSearch(std::string text) : text_(std::move(text)) {
  fold_case(text_);
}

bool LineSearch::matches(std::string_view line) {
  folded_ = visible_text(line, KeptEscapes::none, scratch_);
  fold_case(folded_);
  return ::memmem(folded_.data(), folded_.size(), text_.data(), text_.size()) != nullptr;
}

std::size_t unfinished_character(std::string_view bytes) {
  for (std::size_t length = 1; length <= std::min(most_continuation_bytes, bytes.size()); ++length) {
    const std::size_t needed = leading_ones(bytes[bytes.size() - length]);
    if (needed != 1) {
      return needed > length ? length : 0;
    }
  }
  return 0;
}

}  // namespace assay
