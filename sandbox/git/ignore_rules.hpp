// A `git check-ignore` that is kept for many questions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sandbox/git/repository.hpp"
#include "sandbox/helper.hpp"

namespace assay {

class IgnoreRules {
 public:
  /// Starts git, and does not wait for it.
  explicit IgnoreRules(const std::string& root);

  /// Notes the files that git reads only once.
  void watch(const GitPlaces& places);

  [[nodiscard]] bool current() const { return sources_.unchanged(); }

  /// No path may lead through a link. Throws `Error`.
  std::vector<bool> ignored(const std::vector<std::string_view>& paths);

 private:
  std::string root_;
  GitSources sources_;
  Helper git_;
};

}  // namespace assay
