// A regular expression, compiled by PCRE2, with bounds on the time and memory of each search.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace assay {

/// It keeps the groups of its last search, so each thread needs its own.
class Regex {
 public:
  /// Throws an `Error` that says what is wrong, and where.
  explicit Regex(const std::string& pattern);
  Regex(Regex&& other) noexcept;
  Regex& operator=(Regex&& other) noexcept;
  ~Regex();

  /// Bytes that are not UTF-8 are searched as `valid_utf8` spells them. A search that meets a limit finds nothing.
  bool search(std::string_view text);

  /// A part of the text of the last search, which succeeded. Empty for a group that took no part.
  [[nodiscard]] std::string_view group(std::uint32_t number) const;

  [[nodiscard]] std::uint32_t group_count() const;

  /// Whether so many searches have met a limit that it no longer searches at all.
  [[nodiscard]] bool is_spent() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
