// A log's bytes as the lines that a person sees.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay {

/// A place in a log's output. The same bytes lead to the same place, however they are cut into frames.
struct LinePlace {
  std::uint64_t line = 0;
  std::size_t column = 0;  ///< In bytes.

  /// Takes what belongs to this line off the front of `rest`, and moves past it. A line ends at a line feed or, between
  /// two characters, when it is `serve_limits::line_bytes` long.
  std::string_view advance(std::string_view& rest);

  /// Counting one that has begun.
  [[nodiscard]] std::uint64_t lines() const { return line + (column > 0 ? 1 : 0); }
};

/// Looks for a text in what is visible of lines. ASCII letters match in either case.
class LineSearch {
 public:
  explicit LineSearch(std::string_view text);

  bool matches(std::string_view line);

 private:
  std::string text_;
  std::string scratch_;
};

/// How many bytes at the end are the start of a UTF-8 character that is not whole yet.
std::size_t unfinished_character(std::string_view bytes);

}  // namespace assay
