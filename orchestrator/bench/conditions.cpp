#include "orchestrator/bench/conditions.hpp"

#include <sys/stat.h>

#include "orchestrator/report/surroundings.hpp"
#include "sandbox/program.hpp"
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
    const ProgramResult head = run_program({.argv = {"git", "rev-parse", "--verify", "HEAD"}, .dir = root});
    const ProgramResult status =
        run_program({.argv = {"git", "--no-optional-locks", "status", "--porcelain"}, .dir = root});

    return head.code != 0 ? "none" : head.out.substr(0, head.out.find('\n')) + (status.out.empty() ? "" : "-dirty");
  } catch (const Error&) {
    return "none";
  }
}

std::string umask_condition() {
  const mode_t mask = ::umask(0077);
  ::umask(mask);
  return fmt::format("{:04o}", mask);
}

}  // namespace

Conditions current_conditions(const std::string& root, unsigned slots) {
  return {
      {"binary", condition_hash(sha256_of_file("/proc/self/exe"))},
      {"binary_path", condition_hash(sha256(own_executable()))},
      {"commit", commit_condition(root)},
      {"PATH", variable_condition("PATH")},
      {"HOME", variable_condition("HOME")},
      {"TMPDIR", variable_condition("TMPDIR")},
      {"umask", umask_condition()},
      {"platform", std::string(platform_name())},
      {"slots", std::to_string(slots)},
  };
}

}  // namespace assay
