// Follows one rule through the lines of one stream.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "jobs/problems/regex.hpp"
#include "jobs/problems/rules.hpp"

namespace assay {

class RuleRun {
 public:
  /// Both must outlive it.
  RuleRun(const Matcher& matcher, const ProblemRule& rule);

  /// The problem that this line completes, with its file as the tool wrote it.
  std::optional<Problem> read(std::string_view line);

  /// Forgets the lines that have matched so far.
  void reset() { matched_ = 0; }

  /// Whether it has stopped reading, because too many lines took too long.
  [[nodiscard]] bool gave_up() const;

  [[nodiscard]] const Matcher& matcher() const { return *matcher_; }

 private:
  struct Step {
    const ProblemPattern* pattern;
    Regex regex;
    std::optional<Regex> after;
  };

  std::optional<Problem> take_step();

  const Matcher* matcher_;
  std::vector<Step> steps_;
  std::size_t matched_ = 0;      ///< The steps that earlier lines have passed.
  Problem partial_;              ///< What they captured.
  std::size_t passed_over_ = 0;  ///< Lines since the last step.
};

}  // namespace assay
