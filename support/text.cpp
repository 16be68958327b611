#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <ctime>
#include <numeric>

namespace assay {
namespace {

/// The length of the well-formed UTF-8 character at the front, or 0 (Unicode, table 3-7).
std::size_t character_length(std::string_view text) {
  const auto within = [&](std::size_t at, unsigned low, unsigned high) {
    const unsigned byte = at < text.size() ? static_cast<unsigned char>(text[at]) : 0x100U;
    return byte >= low && byte <= high;
  };
  const auto continues = [&](std::size_t at) { return within(at, 0x80, 0xBF); };

  if (within(0, 0x00, 0x7F)) {
    return 1;
  }
  if (within(0, 0xC2, 0xDF)) {
    return continues(1) ? 2 : 0;
  }
  if (within(0, 0xE0, 0xEF)) {
    return within(1, text[0] == '\xE0' ? 0xA0 : 0x80, text[0] == '\xED' ? 0x9F : 0xBF) && continues(2) ? 3 : 0;
  }
  const bool starts =
      within(0, 0xF0, 0xF4) && within(1, text[0] == '\xF0' ? 0x90 : 0x80, text[0] == '\xF4' ? 0x8F : 0xBF);
  return starts && continues(2) && continues(3) ? 4 : 0;
}

bool is_control(std::string_view character) {
  const auto last = static_cast<unsigned char>(character.back());
  return character.size() == 1 ? last < 0x20 || last == 0x7F : character[0] == '\xC2' && last < 0xA0;
}

std::string escape_bytes(std::string_view bytes, bool controls_too) {
  std::string text;
  text.reserve(bytes.size());

  while (!bytes.empty()) {
    const std::size_t length = character_length(bytes);
    if (length == 0 || (controls_too && is_control(bytes.substr(0, length)))) {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
      bytes.remove_prefix(1);
    } else {
      text += bytes.substr(0, length);
      bytes.remove_prefix(length);
    }
  }
  return text;
}

/// Edits that turn one word into the other, where swapping two neighbours is one edit and case is none.
std::size_t edit_distance(std::string_view left, std::string_view right) {
  const auto same = [&](std::size_t row, std::size_t column) {
    return std::tolower(static_cast<unsigned char>(left[row - 1])) ==
           std::tolower(static_cast<unsigned char>(right[column - 1]));
  };
  std::vector<std::size_t> earlier(right.size() + 1);
  std::vector<std::size_t> last = earlier;
  std::vector<std::size_t> current = earlier;
  std::iota(last.begin(), last.end(), 0);

  for (std::size_t row = 1; row <= left.size(); ++row) {
    current[0] = row;
    for (std::size_t column = 1; column <= right.size(); ++column) {
      const std::size_t replaced = last[column - 1] + (same(row, column) ? 0 : 1);
      current[column] = std::min({replaced, last[column] + 1, current[column - 1] + 1});
      if (row > 1 && column > 1 && same(row, column - 1) && same(row - 1, column)) {
        current[column] = std::min(current[column], earlier[column - 2] + 1);
      }
    }
    earlier.swap(last);
    last.swap(current);
  }
  return last.back();
}

}  // namespace

std::string format_duration(Duration duration) {
  const std::int64_t milliseconds = to_milliseconds(duration);
  const std::int64_t seconds = (milliseconds + 500) / 1000;

  if (milliseconds < 1000) {
    return fmt::format("{}ms", milliseconds);
  }
  if (seconds < 60) {
    return fmt::format("{:.1f}s", static_cast<double>(milliseconds) / 1000);
  }
  if (seconds < 3600) {
    return fmt::format("{}m{:02}s", seconds / 60, seconds % 60);
  }
  return fmt::format("{}h{:02}m", seconds / 3600, seconds / 60 % 60);
}

std::string format_size(std::uint64_t bytes) {
  if (bytes < 1000) {
    return fmt::format("{} B", bytes);
  }

  constexpr std::array units{"kB", "MB", "GB", "TB"};
  double amount = static_cast<double>(bytes) / 1000;
  std::size_t unit = 0;
  for (; amount >= 999.95 && unit + 1 < units.size(); ++unit) {
    amount /= 1000;
  }
  return fmt::format("{:.1f} {}", amount, units.at(unit));
}

std::string format_timestamp(Timestamp time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  const std::time_t whole = seconds.count();
  std::tm parts{};
  ::gmtime_r(&whole, &parts);

  std::array<char, 40> text{};
  const std::size_t size = std::strftime(text.data(), text.size(), "%FT%T", &parts);
  return fmt::format("{}.{:03}Z", std::string_view(text.data(), size), (time - seconds).count() / 1000);
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  if (count == 1) {
    return fmt::format("1 {}", one);
  }
  return many.empty() ? fmt::format("{} {}s", count, one) : fmt::format("{} {}", count, many);
}

std::string printable(std::string_view bytes) {
  return escape_bytes(bytes, true);
}

std::string valid_utf8(std::string_view bytes) {
  return escape_bytes(bytes, false);
}

std::string shortened(std::string_view text, std::size_t limit) {
  constexpr std::string_view ellipsis = "...";
  std::size_t characters = 0;
  std::size_t cut = 0;

  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) {
      continue;
    }
    cut = characters + ellipsis.size() <= limit ? at : cut;
    if (++characters > limit) {
      return std::string(text.substr(0, cut)).append(ellipsis.substr(0, limit));
    }
  }
  return std::string(text);
}

std::string closest_word(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_word = 200;
  if (word.size() > longest_word) {
    return {};
  }

  std::string closest;
  std::size_t bound = std::clamp<std::size_t>((word.size() + 1) / 3, 1, 3) + 1;
  for (const std::string& candidate : candidates) {
    if (candidate.size() >= word.size() + bound || word.size() >= candidate.size() + bound) {
      continue;
    }
    if (const std::size_t distance = edit_distance(word, candidate); distance < bound) {
      bound = distance;
      closest = candidate;
    }
  }
  return closest;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(separator));
    if (!piece.empty()) {
      pieces.push_back(piece);
    }
    text.remove_prefix(std::min(text.size(), piece.size() + 1));
  }
  return pieces;
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

std::string replaced(std::string_view text, std::string_view wanted, std::string_view replacement) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(wanted)) != std::string_view::npos; text.remove_prefix(at + wanted.size())) {
    result.append(text.substr(0, at)).append(replacement);
  }
  return result.append(text);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
  }
  return lower;
}

std::optional<std::uint64_t> whole_number(std::string_view text, std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && number <= most ? std::optional(number) : std::nullopt;
}

bool is_hex(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string shell_quote(std::string_view word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_-./:,+@%").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) {
    return std::string(word);
  }

  std::string quoted = "'";
  for (const char letter : word) {
    quoted += letter == '\'' ? std::string_view("'\\''") : std::string_view(&letter, 1);
  }
  return quoted + "'";
}

}  // namespace assay
