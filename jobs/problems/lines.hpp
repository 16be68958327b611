// Output as the lines that a person would see: without colours, links or line ends.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "support/escapes.hpp"

namespace assay {

/// Matchers see only this many bytes of a longer line.
inline constexpr std::size_t matched_line_limit = 8192;

/// One stream. LF, CRLF and CR each end a line, since a progress bar leaves its text before a CR.
class PlainLines {
 public:
  template <typename Reader>
  void feed(std::string_view bytes, const Reader& read) {
    std::string scratch;
    std::string_view text = filter_.filter(bytes, scratch);
    const bool has_returns = text.find('\r') != std::string_view::npos;

    while (!text.empty()) {
      const std::size_t end = has_returns ? text.find_first_of("\r\n") : text.find('\n');
      line_ += text.substr(0, std::min(end, matched_line_limit - line_.size()));
      if (end == std::string_view::npos) {
        return;
      }

      if (!line_.empty() || (text[end] == '\n' && !after_return_)) {
        read(std::string_view(line_));
        after_return_ = text[end] == '\r';
      } else {
        after_return_ = after_return_ && text[end] == '\r';
      }
      line_.clear();
      text.remove_prefix(end + 1);
    }
  }

  [[nodiscard]] std::string_view unfinished() const { return line_; }

 private:
  EscapeFilter filter_;
  std::string line_;
  bool after_return_ = false;  ///< A line has been read at its CR, so the LF that may follow ends no further one.
};

}  // namespace assay
