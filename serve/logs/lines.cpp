#include "serve/logs/lines.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "serve/limits.hpp"
#include "support/escapes.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t most_continuation_bytes = 3;

/// 0 for ASCII, 1 for a byte inside a character, and else the length of the character that it starts.
std::size_t leading_ones(char byte) {
  return static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(byte)));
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

LineSearch::LineSearch(std::string_view text) : text_(lower_case(text)) {}

bool LineSearch::matches(std::string_view line) {
  const std::string folded = lower_case(visible_text(line, KeptEscapes::none, scratch_));
  return ::memmem(folded.data(), folded.size(), text_.data(), text_.size()) != nullptr;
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
