// A program that a test starts, with its two streams captured.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.hpp"
#include "tests/harness/waiting.hpp"

namespace assay::test {

using Words = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

/// In place of the exit status that a test demands.
inline constexpr int any_status = -1;

/// What a program left behind. To read its JSON, include support/json.hpp.
struct Finished {
  /// The exit status, or 128 plus the signal that ended it.
  int status = 0;
  std::string out;
  std::string err;

  /// Standard output, parsed.
  [[nodiscard]] nlohmann::ordered_json json() const;

  /// That job in the report of `assay run`.
  [[nodiscard]] nlohmann::ordered_json job(std::string_view name = "build") const;

  /// That check in the receipt of `assay verify`.
  [[nodiscard]] nlohmann::ordered_json check(std::string_view name) const;
};

struct Invocation {
  /// The first word is looked up on the `PATH` of `env`.
  Words words;
  Variables env;
  std::string folder = "/";
  std::string input;
  std::optional<uid_t> user;
};

/// Leads a session of its own, with default signal handling. Unless it has finished, its process group is killed when
/// this is destroyed.
class Started {
 public:
  explicit Started(const Invocation& invocation);
  Started(Started&& other) noexcept;
  Started& operator=(Started&&) = delete;
  ~Started();

  [[nodiscard]] pid_t id() const { return id_; }

  void signal(int number) const;

  /// As a terminal does on Ctrl-C.
  void signal_group(int number) const;

  [[nodiscard]] bool running() const;

  /// What it has written so far.
  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;

  /// Waits until either stream holds the text.
  void await_output(std::string_view text) const;

  /// Waits for the exit, and fails the test unless the status is the one given.
  Finished finish(int status = 0, std::chrono::seconds limit = time_limit);

 private:
  std::string description_;
  Descriptor out_;
  Descriptor err_;
  pid_t id_ = 0;
};

/// The environment of the test program.
Variables own_environment();

}  // namespace assay::test
