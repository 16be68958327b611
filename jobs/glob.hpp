// Lists of globs over paths from the workspace root.
//
// `*`, `?`, `[a-z]`, `{a,b}` and `**` work as usual and match dot files too; `\` takes the next character literally.
// A glob that matches a folder matches all below it. One that starts with `!` excludes, wherever it stands.
// `**` may stand for no folder at all, so `dist/**` covers `dist`. No wildcard matches `..` or a leading `/`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

class Glob {
 public:
  /// `text` is relative to `folder`, which is taken literally. Throws an `Error` that says what is malformed.
  /// `~/` stands for `home`, and without one is a name like any other.
  Glob(std::string_view text, std::string_view folder, std::string_view home = {});

  /// As the user wrote it.
  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] bool excludes() const { return text_.starts_with('!'); }

  /// For each alternative, the normal path before the first wildcard. It may start with `..` or `/`.
  [[nodiscard]] std::vector<std::string> bases() const;

  /// Whether it matches `path` or a folder above it.
  [[nodiscard]] bool covers(std::string_view path) const;

  /// Whether it could cover something below `folder`.
  [[nodiscard]] bool may_cover_below(std::string_view folder) const;

  /// Whether it matches `path` itself.
  [[nodiscard]] bool matches(std::string_view path) const;

  /// Whether it could match, and not merely cover, something below `folder`.
  [[nodiscard]] bool may_match_below(std::string_view folder) const;

  /// One way of choosing among the braces.
  struct Alternative {
    std::string base;
    std::vector<std::string> parts;  ///< What follows the base. The first holds a wildcard.
  };

  [[nodiscard]] const std::vector<Alternative>& alternatives() const { return alternatives_; }

 private:
  std::string text_;
  std::vector<Alternative> alternatives_;
};

class GlobSet {
 public:
  void add(Glob glob) { globs_.push_back(std::move(glob)); }

  [[nodiscard]] const std::vector<Glob>& globs() const { return globs_; }

  [[nodiscard]] bool empty() const { return globs_.empty(); }

  /// Whether some glob covers `path` and no exclusion does.
  [[nodiscard]] bool covers(std::string_view path) const;

  /// Whether a walk has to enter `folder`.
  [[nodiscard]] bool may_cover_below(std::string_view folder) const;

 private:
  std::vector<Glob> globs_;
};

/// A glob from the root, as a job in `folder` would write it.
std::string glob_seen_from(std::string_view folder, std::string_view glob);

/// For the names of jobs and variables, where `*` matches any text.
bool name_matches(std::string_view pattern, std::string_view name);

}  // namespace assay
