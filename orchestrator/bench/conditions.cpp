#include "orchestrator/bench/conditions.hpp"

#include "report/report_environment.hpp"
#include "sandbox/git/git.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/platform.hpp"

namespace assay {
namespace {

std::string condition_hash(const Digest& digest) {
  return digest.hex().substr(0, 12);
}

std::string variable_condition(const char* name) {
  return std::getenv(name) == nullptr ? "unset" : condition_hash(sha256(surrounding_variable(name)));
}

std::string commit_condition(const std::string& root) {
  try {
    const Git git(root);
    return git.run({"rev-parse", "--verify", "HEAD"}) + (git.run({"status", "--porcelain"}).empty() ? "" : "-dirty");
  } catch (const Error&) {
    return "none";
  }
}

}  // namespace

BenchConditions current_conditions(const std::string& root, unsigned slots) {
  return {
      {"binary", condition_hash(sha256_of_file("/proc/self/exe"))},
      {"binary_path", condition_hash(sha256(own_executable()))},
      {"commit", commit_condition(root)},
      {"PATH", variable_condition("PATH")},
      {"HOME", variable_condition("HOME")},
      {"TMPDIR", variable_condition("TMPDIR")},
      {"umask", fmt::format("{:04o}", process_umask())},
      {"platform", std::string(platform_name())},
      {"slots", std::to_string(slots)},
  };
}

}  // namespace assay
