// The colours of Assay's own lines.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "jobs/outcome.hpp"

namespace assay {

/// The numbers are those of the terminal's "select graphic rendition".
enum class Tone : std::uint8_t {
  bold = 1,
  faint = 2,
  red = 31,
  green = 32,
  yellow = 33,
  blue = 34,
  magenta = 35,
  cyan = 36
};

struct Palette {
  bool colour = false;

  /// It first ends whatever colour a job left on.
  [[nodiscard]] std::string paint(Tone tone, std::string_view text) const {
    return colour ? fmt::format("\x1b[0;{}m{}\x1b[0m", static_cast<int>(tone), text) : std::string(text);
  }

  /// A sign to start a line with. Plain text does without.
  [[nodiscard]] std::string mark(Tone tone, std::string_view sign) const {
    return colour ? paint(tone, sign) + ' ' : "";
  }

  [[nodiscard]] std::string mark(const JobResult& result) const {
    if (result.state == JobState::passed) {
      return mark(result.flaky() ? Tone::yellow : Tone::green, "✓");
    }
    return result.state == JobState::cancelled ? mark(Tone::yellow, "-") : mark(Tone::red, "✗");
  }
};

}  // namespace assay
