// A local executor on a scratch workspace, driven from a test without a scheduler.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sandbox/executor.hpp"
#include "tests/harness/project.hpp"

namespace asio {
class io_context;
}

namespace assay::test {

struct Executed {
  std::string out;
  std::string err;
  Exit exit;
};

/// What an observed command did. Paths are relative to the workspace unless they are absolute.
struct Sighting {
  std::string root;
  std::string out;
  Observation observation;

  /// Throws if there is none.
  [[nodiscard]] const Access& at(std::string_view path) const;

  /// The names of the access's flags that are set, as in "consulted opened", or "untouched" if there is no access.
  [[nodiscard]] std::string facts(std::string_view path) const;
};

class SandboxRig : public Project {
 public:
  SandboxRig();
  ~SandboxRig();

  [[nodiscard]] Launch shell(const std::string& command);
  [[nodiscard]] std::unique_ptr<Process> begin(Launch launch);

  Executed await_end(Process& process);
  Executed execute(Launch launch);

  /// Requires that the command passes, and that its coverage is as given.
  Sighting observe(const std::string& command, Observation::Coverage coverage = Observation::Coverage::complete);

  /// The same for a Python program, which has `os`, `socket` and the C library `libc` at hand.
  Sighting observe_python(const std::string& code, Observation::Coverage coverage = Observation::Coverage::complete);

  void compile(const std::string& name, std::string_view source, const std::string& flags = {}) const;

 private:
  std::unique_ptr<asio::io_context> context_;
  std::unique_ptr<Executor> executor_;
};

}  // namespace assay::test
