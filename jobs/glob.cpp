#include "jobs/glob.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "jobs/wildcards.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t longest_glob = 4096;

/// Whether a folder that matches brings along all below it.
enum class Reach : std::uint8_t { exact, below };

std::string_view take_part(std::string_view& path) {
  const std::string_view part = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(path.size(), part.size() + 1));
  return part;
}

/// As `path_below`, which takes `../..` to lie below `..`.
std::optional<std::string_view> descent(std::string_view folder, std::string_view path) {
  const auto rest = path_below(folder, path);
  return rest ? path_below("", *rest) : std::nullopt;
}

Glob::Alternative parse_alternative(std::string_view text, std::string_view folder) {
  Glob::Alternative alternative{std::string(text.starts_with('/') ? "/" : folder), {}};
  bool climbs = false;

  for (const std::string_view part : split(text, '/')) {
    const bool is_wild = has_wildcard(part);
    if (part == ".") {
      continue;
    }

    if (!is_wild && alternative.parts.empty()) {
      const std::string name = unescaped(part);
      climbs = climbs || name == ".." || name == ".";
      alternative.base = join_path(alternative.base, name);
    } else if (part == "..") {
      throw Error("`..` cannot follow a wildcard");
    } else {
      alternative.parts.emplace_back(part);
    }
  }

  if (climbs) {
    alternative.base = normal_path(alternative.base);
  }
  return alternative;
}

/// Only the latest `**` ever has to give way, so the time is at worst the product of the two depths.
bool parts_match(std::span<const std::string> parts, std::string_view path, Reach reach) {
  std::size_t next = 0;
  std::size_t after_stars = 0;
  std::string_view unabsorbed;

  while (next < parts.size() || (reach == Reach::exact && !path.empty())) {
    if (next < parts.size() && parts[next] == std::string_view("**")) {
      after_stars = ++next;
      unabsorbed = path;
    } else if (next < parts.size() && !path.empty() && part_matches(parts[next], take_part(path))) {
      ++next;
    } else if (unabsorbed.empty()) {
      return false;
    } else {
      take_part(unabsorbed);
      path = unabsorbed;
      next = after_stars;
    }
  }
  return true;
}

bool alternative_matches(const Glob::Alternative& alternative, std::string_view path, Reach reach) {
  const auto rest = descent(alternative.base, path);
  return rest && parts_match(alternative.parts, *rest, reach);
}

bool alternative_leads_below(const Glob::Alternative& alternative, std::string_view folder, Reach reach) {
  auto rest = descent(alternative.base, folder);
  if (!rest) {
    return descent(folder, alternative.base).has_value();
  }

  for (const std::string& part : alternative.parts) {
    if (rest->empty() || part == std::string_view("**")) {
      return true;
    }
    if (!part_matches(part, take_part(*rest))) {
      return false;
    }
  }
  return reach == Reach::below;
}

bool is_excluded(const std::vector<Glob>& globs, std::string_view path) {
  return std::ranges::any_of(globs, [&](const Glob& glob) { return glob.excludes() && glob.covers(path); });
}

}  // namespace

Glob::Glob(std::string_view text, std::string_view folder, std::string_view home) : text_(text) {
  text.remove_prefix(excludes() ? 1 : 0);
  if (text.empty()) {
    throw Error("it is empty");
  }
  if (text.size() > longest_glob) {
    throw Error("it is longer than the limit of {} bytes", longest_glob);
  }

  for (const std::string& choice : expand_braces(text)) {
    const bool is_in_home = !home.empty() && choice.starts_with("~/");
    alternatives_.push_back(is_in_home ? parse_alternative('.' + choice.substr(1), home)
                                       : parse_alternative(choice, folder));
  }
}

std::vector<std::string> Glob::bases() const {
  std::vector<std::string> bases;
  for (const Alternative& alternative : alternatives_) {
    if (std::ranges::find(bases, alternative.base) == bases.end()) {
      bases.push_back(alternative.base);
    }
  }
  return bases;
}

bool Glob::covers(std::string_view path) const {
  return std::ranges::any_of(alternatives_, [&](auto& one) { return alternative_matches(one, path, Reach::below); });
}

bool Glob::matches(std::string_view path) const {
  return std::ranges::any_of(alternatives_, [&](auto& one) { return alternative_matches(one, path, Reach::exact); });
}

bool Glob::may_cover_below(std::string_view folder) const {
  return std::ranges::any_of(alternatives_,
                             [&](auto& one) { return alternative_leads_below(one, folder, Reach::below); });
}

bool Glob::may_match_below(std::string_view folder) const {
  return std::ranges::any_of(alternatives_,
                             [&](auto& one) { return alternative_leads_below(one, folder, Reach::exact); });
}

bool GlobSet::covers(std::string_view path) const {
  const auto includes = [&](const Glob& glob) { return !glob.excludes() && glob.covers(path); };
  return std::ranges::any_of(globs_, includes) && !is_excluded(globs_, path);
}

bool GlobSet::may_cover_below(std::string_view folder) const {
  const auto leads_below = [&](const Glob& glob) { return !glob.excludes() && glob.may_cover_below(folder); };
  return std::ranges::any_of(globs_, leads_below) && !is_excluded(globs_, folder);
}

std::string glob_seen_from(std::string_view folder, std::string_view glob) {
  std::string text(glob.starts_with('!') ? "!" : "");
  glob.remove_prefix(text.size());
  if (glob.starts_with('/') || glob.starts_with("~/")) {
    return text.append(glob);
  }

  for (; !folder.empty(); folder = parent_path(folder)) {
    text += "../";
  }
  return text.append(glob.substr(text.ends_with('/') && glob.starts_with("./") ? 2 : 0));
}

bool name_matches(std::string_view pattern, std::string_view name) {
  const std::size_t first = pattern.find('*');
  if (first == std::string_view::npos) {
    return pattern == name;
  }

  const std::size_t last = pattern.rfind('*');
  const std::string_view end = pattern.substr(last + 1);
  if (name.size() < first + end.size() || !name.starts_with(pattern.substr(0, first)) || !name.ends_with(end)) {
    return false;
  }

  name = name.substr(first, name.size() - first - end.size());
  for (const std::string_view piece : split(pattern.substr(first, last - first), '*')) {
    const std::size_t found = name.find(piece);
    if (found == std::string_view::npos) {
      return false;
    }
    name.remove_prefix(found + piece.size());
  }
  return true;
}

}  // namespace assay
