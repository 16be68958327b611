// A machine with the real toolchains and one sample checked out. Nothing on it reaches past loopback.
#pragma once

#include <optional>
#include <string>

#include "tests/e2e/toolchains/sample.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {

class Runner {
 public:
  /// Writes the sample, installs what it needs, and commits it.
  explicit Runner(Sample sample);

  /// The checkout.
  [[nodiscard]] const std::string& root() const { return root_; }

  [[nodiscard]] std::string home() const { return project_.scratch() + "/runner/home"; }

  [[nodiscard]] Variables& env() { return project_.env(); }

  /// Runs in the checkout, with `assay` on `PATH`.
  Finished shell(const std::string& command, int status = 0) const;

  /// `assay run --format json ARGUMENTS`, whatever its exit status.
  [[nodiscard]] Finished run(const std::string& arguments = {}) const;

  void write(const std::string& file, const std::string& text) const;
  void commit() const;
  void install() const;

  /// Leaves only Assay's cache: the checkout is a fresh clone called `folder`, freshly installed, and the home and
  /// temporary folders start empty.
  void start_anew(const std::string& folder = "work");

 private:
  void start_registry();
  void empty_own_folders() const;
  void enter(const std::string& folder);

  Sample sample_;
  Project project_;
  std::optional<Started> registry_;
  std::string root_;
};

/// An edit that lasts as long as this does.
class TemporaryEdit {
 public:
  TemporaryEdit(const Runner& runner, const Edit& edit);
  TemporaryEdit(const TemporaryEdit&) = delete;
  TemporaryEdit& operator=(const TemporaryEdit&) = delete;
  ~TemporaryEdit();

 private:
  std::string file_;
  std::optional<std::string> before_;
};

}  // namespace assay::test
