// A scratch workspace in which a test drives the real `assay` from outside.
//
//   Project project;
//   project.write("src/a.txt", "A");
//   project.configure(R"(
//     jobs:
//       build: {run: tally build; cat src/a.txt, cache: true}
//   )");
//   project.warm_up();
//   project.write("src/a.txt", "B");
//   CHECK_FALSE(project.restored());
//
// Jobs find three commands on their `PATH`, all of which keep their state where Assay takes it for a tool's:
//
//   tally NAME   counts one execution, for `executions(NAME)`
//   gate NAME    stops at `gate(NAME)`, which the test must have asked for beforehand
//   sleeper      waits until the project is destroyed, and is listed by `sleepers()`
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"
#include "tests/harness/catch.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/process.hpp"
#include "tests/harness/waiting.hpp"

namespace assay::test {

/// How to run one command, as in `{.status = 1, .env = {{"CI", "true"}}}`.
struct With {
  /// The test fails on any other exit status, unless this is `any_status`.
  int status = 0;
  /// Over the project's own.
  Variables env;
  std::string folder = ".";
  std::string input;
  std::chrono::seconds limit = time_limit;
};

/// Paths are relative to the workspace unless they are absolute.
class Project {
 public:
  /// A git repository on branch `main` with no commit, whose .gitignore names `dist` and `node_modules`.
  Project();

  /// Holds the three folders below, side by side, and has room for more.
  [[nodiscard]] const std::string& scratch() const { return scratch_; }

  [[nodiscard]] std::string root() const { return scratch_ + "/work"; }

  /// Its `bin` leads `PATH`, and its `.cache` is `XDG_CACHE_HOME`.
  [[nodiscard]] std::string home() const { return scratch_ + "/home"; }

  [[nodiscard]] std::string tmp() const { return scratch_ + "/tmp"; }

  [[nodiscard]] std::string command_state() const { return tmp() + "/hsperfdata_tests"; }

  [[nodiscard]] std::string path(std::string_view name) const;

  /// The whole environment of every command.
  [[nodiscard]] Variables& env() { return env_; }

  /// Creates the folders on the way.
  void write(std::string_view name, std::string_view bytes = {}, std::optional<mode_t> mode = {}) const;
  [[nodiscard]] std::string read(std::string_view name) const;
  [[nodiscard]] bool exists(std::string_view name) const;
  void remove(std::string_view name) const;

  /// Writes assay.yml.
  void configure(std::string_view yaml) const;

  /// Configures one job, `build`, whose executions are tallied.
  void configure_build(std::string_view command, std::string_view cache = "true") const;

  /// Standard output, less its last line end.
  std::string sh(const std::string& command, const With& with = {}) const;
  std::string git(const Words& arguments) const;

  /// Commits everything, and returns the commit's ID.
  std::string commit(const std::string& message = "Change") const;

  /// Any program.
  [[nodiscard]] Started spawn(const Words& words, const With& with = {}) const;

  /// `assay ARGUMENTS`, in the background or to its end.
  [[nodiscard]] Started start(const Words& arguments, const With& with = {}) const;
  Finished assay(const Words& arguments, const With& with = {}) const;

  /// `assay run --format json ARGUMENTS`.
  Finished run(const Words& arguments = {}, const With& with = {}) const;

  /// Runs a job that does `tally JOB`. Fails the test if the report disagrees with what really ran.
  [[nodiscard]] bool restored(const std::string& job = "build", const With& with = {}) const;

  /// Requires that the job runs, and is then restored.
  void warm_up(const std::string& job = "build", const With& with = {}) const;

  [[nodiscard]] int executions(std::string_view name = "build") const;

  /// Closed when first asked for.
  const Gate& gate(const std::string& name);

  /// Every `sleeper` that has started, once there are at least `count`.
  [[nodiscard]] std::vector<pid_t> sleepers(std::size_t count = 0) const;

  /// From now on no command runs as root, so that permissions bind it.
  void drop_privileges();

 private:
  void install_job_commands();
  void hand_over_to(uid_t user) const;

  TemporaryFolder folder_{system_temporary_folder(), "assay-test-"};
  std::string scratch_ = real_path(folder_.path());
  std::string binary_ = assay_binary();
  Variables env_;
  std::map<std::string, Gate> gates_;
  std::optional<uid_t> user_;
};

}  // namespace assay::test
