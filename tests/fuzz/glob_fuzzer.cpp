// The input is a glob, a line end and a path. Walks prune by `bases` and `may_cover_below`, so neither may deny a
// match.
#include <algorithm>
#include <optional>

#include "jobs/glob.hpp"
#include "support/paths.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace assay::test {

void fuzz(std::string_view input) {
  const std::string_view text = input.substr(0, input.find('\n'));
  const std::string path = normal_path(input.substr(std::min(input.size(), text.size() + 1)));
  static_cast<void>(name_matches(text, path));

  std::optional<Glob> glob;
  try {
    glob.emplace(text, "");
  } catch (const Error&) {
    return;
  }

  if (path.empty() || path.starts_with('/') || path.starts_with("..") || !glob->covers(path)) {
    return;
  }

  insist(glob->covers(path + "/below"));
  insist(std::ranges::any_of(glob->bases(), [&](const std::string& base) { return is_within(base, path); }));
  for (std::string_view folder = parent_path(path); !folder.empty(); folder = parent_path(folder)) {
    insist(glob->may_cover_below(folder));
  }
}

}  // namespace assay::test
