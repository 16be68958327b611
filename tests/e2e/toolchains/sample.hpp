// The rows of the matrix: a small project, how it is installed, and the edits that break it.
#pragma once

#include <string>
#include <vector>

#include "tests/harness/process.hpp"

namespace assay::test {

/// New contents for one file, which need not exist. The shell expands `~` and `*` in its name.
struct Edit {
  std::string file;
  std::string text;
};

/// One tool of a sample, and three edits that must each make its job fail.
struct Tool {
  std::string name;
  /// As `assay init` calls it.
  std::string job;
  Edit source;
  /// Empty if the tool reads no installed dependency.
  Edit dependency;
  Edit itself;
  /// A file that the job leaves with the checkout's path in it, which excuses a miss at another path.
  std::string holds_path;
};

struct Installer {
  std::string name;
  /// Runs in each new checkout. The first time, it also writes the lockfile.
  std::string command;
  /// Its settings, beside the sample's files. `@REGISTRY@` stands for the address of the test's registry.
  Variables files;
  /// A folder to put first on `PATH`. A relative one lies in the checkout.
  std::string programs;
  /// Starts the package script `ci`, which is `assay run`. Empty outside Node.
  std::string run_script;
  /// It installs into a folder outside that it names after the checkout's path, which excuses a miss at another.
  bool installs_by_path = false;
};

struct Sample {
  std::string name;
  Installer installer;
  Variables files;
  /// What lies in `../published`, for the installer or the registry to take.
  Variables published;
  /// Leaves every job passing.
  Edit harmless;
  /// The files and folders that a user takes from the jobs, as words for the shell.
  std::string outputs;
  std::vector<Tool> tools;

  [[nodiscard]] std::string title() const { return installer.name.empty() ? name : name + " / " + installer.name; }
};

/// Puts those packages into a virtual environment under `~/.cache`.
Installer poetry_installer(const Words& packages);

std::vector<Sample> node_samples();
std::vector<Sample> python_samples();
std::vector<Sample> compiled_samples();

}  // namespace assay::test
