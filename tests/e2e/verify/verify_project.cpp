#include "tests/e2e/verify/verify_project.hpp"

#include <fmt/core.h>

#include "support/file_status.hpp"

namespace assay::test {

VerifyProject::VerifyProject() {
  write(home() + "/bin/node", "#!/bin/sh\n", 0755);
}

void VerifyProject::commit_profile(std::string_view keys) const {
  configure(fmt::format("profiles: {{ci: {{{}}}}}\n", keys));
  commit();
}

void VerifyProject::commit_unit(const std::string& command, std::string_view more_keys) const {
  const Json script = "tally unit; " + command;
  commit_profile(fmt::format("checks: {{unit: {{run: {}, cacheable: true}}}}, {}", script.dump(), more_keys));
}

Started VerifyProject::start_verify(const Words& flags, const With& with) const {
  Words words{"verify", "--profile", "ci", "--format", "json"};
  words.insert(words.end(), flags.begin(), flags.end());
  return start(words, with);
}

Finished VerifyProject::verify(const Words& flags, const With& with) const {
  return start_verify(flags, with).finish(with.status, with.limit);
}

std::string VerifyProject::download_state(const std::string& flag, const With& with) const {
  return verify({flag}, with).json().at("downloads").at("state");
}

std::string VerifyProject::fingerprint(const std::string& name, const With& with) const {
  return verify({}, with).json().at("identity").at("fingerprints").at(name);
}

bool VerifyProject::reused(const With& with) const {
  const int before = executions("unit");
  const Json result = verify({"--reuse-results"}, with).check("unit");
  const bool executed = executions("unit") != before;

  REQUIRE(result.at("reuse").is_null() == executed);
  return !executed;
}

std::string VerifyProject::store(std::string_view name) const {
  return fmt::format("{}/.cache/assay/{}", home(), name);
}

std::vector<std::string> VerifyProject::run_folders() const {
  std::vector<std::string> folders;
  for (const FolderEntry& entry : list_folder(tmp())) {
    if (entry.name.starts_with("assay-")) {
      folders.push_back(tmp() + '/' + entry.name);
    }
  }
  return folders;
}

}  // namespace assay::test
