#include "jobs/syntax/mistakes.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t most_mistakes = 100;
constexpr std::size_t excerpt_reach = 80;

bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80;
}

bool ends_line(std::string_view text, std::size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && text.substr(at + 1, 1) != "\n");
}

/// The nearest offset from `at` on that splits no character.
std::size_t character_boundary(std::string_view text, std::size_t at) {
  while (at < text.size() && !starts_character(text[at])) {
    ++at;
  }
  return std::min(at, text.size());
}

std::string as_shown(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  return printable(text);
}

/// The line, or as much of a long one as lies near the place, over a caret.
std::string excerpt(Place place) {
  const auto [before, after] = line_around(place);
  const std::size_t start =
      before.size() > excerpt_reach ? character_boundary(before, before.size() - excerpt_reach) : 0;
  const std::string lead = (start > 0 ? "..." : "") + as_shown(std::string(before.substr(start)));
  const std::string indent(static_cast<std::size_t>(std::ranges::count_if(lead, starts_character)), ' ');

  return fmt::format("{:5} | {}{}\n      | {}^", place.line, lead, as_shown(shortened(after, excerpt_reach)), indent);
}

}  // namespace

void Mistakes::add(Place place, std::string_view message, std::string_view hint) {
  overflowed_ = overflowed_ || shown_.size() >= most_mistakes;
  if (!has_room_at(place)) {
    return;
  }

  shown_.emplace(Position{place.source->name, place.line, place.column},
                 fmt::format("{}:{}:{}: {}\n{}{}{}", printable(place.source->name), place.line, place.column,
                             printable(message), excerpt(place), hint.empty() ? "" : " ", printable(hint)));
}

void Mistakes::give_up(Place place, std::string_view message, std::string_view hint) {
  add(place, message, hint);
  throw UsageError("{}", report());
}

bool Mistakes::has_room_at(Place place) const {
  return shown_.size() < most_mistakes && !shown_.contains({place.source->name, place.line, place.column});
}

void Mistakes::throw_if_any() const {
  if (!shown_.empty()) {
    throw UsageError("{}", report());
  }
}

std::string Mistakes::report() const {
  // The heading takes the program's name, so that each mistake starts a line, where editors look for it.
  std::string report =
      fmt::format("the configuration has {}{}", overflowed_ ? "at least " : "", counted(shown_.size(), "mistake"));
  for (const auto& [position, text] : shown_) {
    report += "\n\n" + text;
  }
  return report;
}

std::string in_ticks(std::string_view text) {
  return fmt::format("`{}`", shortened(text, excerpt_reach));
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  if (const std::string closest = closest_word(word, candidates); !closest.empty()) {
    return fmt::format("did you mean {}?", in_ticks(closest));
  }
  if (candidates.empty() || candidates.size() > 16) {
    return "check its spelling";
  }

  std::string choices;
  for (const std::string& candidate : candidates) {
    choices += (choices.empty() ? "" : ", ") + candidate;
  }
  return "choose from: " + choices;
}

Place PlaceFinder::at(std::size_t offset) {
  const std::string_view text = place_.source->text;
  for (; offset_ < std::min(offset, text.size()); ++offset_) {
    if (ends_line(text, offset_)) {
      ++place_.line;
      place_.column = 1;
    } else if (starts_character(text[offset_])) {
      ++place_.column;
    }
  }
  return place_;
}

std::pair<std::string_view, std::string_view> line_around(Place place) {
  const std::string_view text = place.source->text;
  std::size_t start = 0;
  for (std::uint32_t line = 1; line < place.line && start < text.size(); ++start) {
    line += ends_line(text, start) ? 1 : 0;
  }

  const std::string_view line = text.substr(start, text.find_first_of("\r\n", start) - start);
  std::size_t split = 0;
  for (std::uint32_t column = 1; column < place.column && split < line.size(); ++column) {
    split = character_boundary(line, split + 1);
  }
  return {line.substr(0, split), line.substr(split)};
}

}  // namespace assay
