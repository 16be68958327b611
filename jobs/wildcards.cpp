#include "jobs/wildcards.hpp"

#include <algorithm>
#include <cctype>

#include "support/error.hpp"

namespace assay {
namespace {

constexpr std::size_t most_alternatives = 256;
constexpr std::size_t nowhere = std::string_view::npos;

/// Takes one character off the front. Byte order is code point order in UTF-8, so characters compare as they are.
std::string_view take_character(std::string_view& text) {
  std::size_t length = 1;
  if (static_cast<unsigned char>(text.front()) >= 0xC0) {
    while (length < text.size() && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80) {
      ++length;
    }
  }

  const std::string_view character = text.substr(0, length);
  text.remove_prefix(length);
  return character;
}

std::string_view take_literal(std::string_view& text) {
  if (text.size() > 1 && text.front() == '\\') {
    text.remove_prefix(1);
  }
  return take_character(text);
}

bool negates(std::string_view members) {
  return members.starts_with('!') || members.starts_with('^');
}

/// Where the set that opens at `open` closes. Its first member may be `]`.
std::size_t end_of_set(std::string_view text, std::size_t open) {
  const std::size_t first = open + (negates(text.substr(open + 1)) ? 2 : 1);
  for (std::size_t at = first; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == ']' && at != first) {
      return at;
    }
  }
  return nowhere;
}

/// Takes a set off the front, and gives what stands between its brackets.
std::string_view take_set(std::string_view& part) {
  const std::size_t end = end_of_set(part, 0);
  const std::string_view members = part.substr(1, end - 1);
  part.remove_prefix(end + 1);
  return members;
}

bool set_holds(std::string_view members, std::string_view character) {
  const bool negated = negates(members);
  members.remove_prefix(negated ? 1 : 0);

  while (!members.empty()) {
    const std::string_view low = take_literal(members);
    std::string_view high = low;
    if (members.size() > 1 && members.front() == '-') {
      members.remove_prefix(1);
      high = take_literal(members);
    }
    if (low <= character && character <= high) {
      return !negated;
    }
  }
  return negated;
}

/// Takes one element, which is no `*`, off `part` and one character off `name`, and says whether they agree.
bool take_match(std::string_view& part, std::string_view& name) {
  const std::string_view character = take_character(name);
  if (part.front() == '?') {
    part.remove_prefix(1);
    return true;
  }
  return part.front() == '[' ? set_holds(take_set(part), character) : take_literal(part) == character;
}

/// The positions of a `{`, its commas and its `}`, for the first pair to close that has commas. Else empty.
std::vector<std::size_t> find_choice(std::string_view text) {
  std::vector<std::vector<std::size_t>> open;

  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '[') {
      at = std::min(end_of_set(text, at), text.size());
    } else if (text[at] == '{') {
      open.push_back({at});
    } else if (!open.empty() && (text[at] == ',' || text[at] == '}')) {
      open.back().push_back(at);
      if (text[at] == '}' && open.back().size() > 2) {
        return open.back();
      }
      open.resize(open.size() - (text[at] == '}' ? 1 : 0));
    }
  }

  if (!open.empty()) {
    throw Error("a `{{` is never closed; write `\\{{` for the character itself");
  }
  return {};
}

}  // namespace

std::vector<std::string> expand_braces(std::string_view text) {
  std::vector<std::string> choices{std::string(text)};
  std::size_t steps = 0;

  for (std::size_t done = 0; done < choices.size();) {
    const std::vector<std::size_t> marks = find_choice(choices[done]);
    if (marks.empty()) {
      ++done;
      continue;
    }

    const std::string whole = std::move(choices[done]);
    choices.erase(choices.begin() + static_cast<std::ptrdiff_t>(done));
    for (std::size_t mark = 1; mark < marks.size(); ++mark) {
      const std::string chosen = whole.substr(marks[mark - 1] + 1, marks[mark] - marks[mark - 1] - 1);
      std::string choice = whole.substr(0, marks.front()) + chosen + whole.substr(marks.back() + 1);
      if (std::ranges::find(choices, choice) == choices.end()) {
        choices.push_back(std::move(choice));
      }
    }

    // Repeated choices, as in `{a,a}{a,a}`, do not add up, so the steps are bounded as well.
    if (choices.size() > most_alternatives || ++steps > 4 * most_alternatives) {
      throw Error("its braces give more than the limit of {} alternatives", most_alternatives);
    }
  }
  return choices;
}

bool has_wildcard(std::string_view part) {
  bool found = false;

  while (!part.empty()) {
    found = found || part.front() == '*' || part.front() == '?' || part.front() == '[';
    if (part.front() == '\\' && (part.size() == 1 || std::isalnum(static_cast<unsigned char>(part[1])) != 0)) {
      throw Error("a `\\` has nothing to escape; folders are separated by `/`");
    }

    if (part.front() != '[') {
      take_literal(part);
    } else if (end_of_set(part, 0) == nowhere) {
      throw Error("a `[` is never closed; write `\\[` for the character itself");
    } else if (take_set(part).find("[:") != nowhere) {
      throw Error("named classes such as `[:digit:]` are not supported; write a range, as in `[0-9]`");
    }
  }
  return found;
}

std::string unescaped(std::string_view part) {
  std::string name;
  while (!part.empty()) {
    name += take_literal(part);
  }
  return name;
}

bool part_matches(std::string_view part, std::string_view name) {
  // Web frameworks name folders `[id]`, and whoever writes that in a glob means the folder.
  if (part == name) {
    return true;
  }

  // Only the latest `*` ever has to give way, since it can absorb whatever an earlier one might have.
  bool starred = false;
  std::string_view after_star;
  std::string_view unabsorbed;

  while (!name.empty()) {
    if (part.starts_with('*')) {
      part.remove_prefix(1);
      starred = true;
      after_star = part;
      unabsorbed = name;
    } else if (part.empty() || !take_match(part, name)) {
      if (!starred || after_star.empty()) {
        return starred;
      }
      take_character(unabsorbed);
      part = after_star;
      name = unabsorbed;
    }
  }
  return part.find_first_not_of('*') == nowhere;
}

std::string example_of(std::string_view part) {
  std::string name;

  while (!part.empty()) {
    if (part.front() == '[') {
      std::string_view members = take_set(part);
      name += negates(members) ? "~" : take_literal(members);
    } else if (part.front() == '*' || part.front() == '?') {
      name += take_character(part);
    } else {
      name += take_literal(part);
    }
  }
  return name;
}

}  // namespace assay
