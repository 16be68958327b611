// A project whose committed configuration has one profile, `ci`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {

class VerifyProject : public Project {
 public:
  /// A small `~/bin/node` hides the real one, whose 100 MB every verification would hash.
  VerifyProject();

  /// Commits everything with this profile, given as the inside of a YAML flow mapping.
  void commit_profile(std::string_view keys) const;

  /// The same for a profile with the one cacheable check `unit`, whose executions are tallied.
  void commit_unit(const std::string& command = "true", std::string_view more_keys = {}) const;

  /// `assay verify --profile ci --format json FLAGS`.
  [[nodiscard]] Started start_verify(const Words& flags = {}, const With& with = {}) const;
  Finished verify(const Words& flags = {}, const With& with = {}) const;

  [[nodiscard]] std::string download_state(const std::string& flag = "--download-cache", const With& with = {}) const;
  [[nodiscard]] std::string fingerprint(const std::string& name, const With& with = {}) const;

  /// Verifies with `--reuse-results`. Fails the test if the receipt disagrees with what really ran.
  [[nodiscard]] bool reused(const With& with = {}) const;

  /// One of `downloads`, `results`, `daemons` and `receipts`.
  [[nodiscard]] std::string store(std::string_view name) const;

  /// The runs' folders that are in the temporary folder now.
  [[nodiscard]] std::vector<std::string> run_folders() const;
};

}  // namespace assay::test
