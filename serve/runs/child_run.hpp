// A child process that cannot outlive the server.
#pragma once

#include <sys/types.h>

#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "jobs/job.hpp"
#include "support/descriptor.hpp"

namespace assay {

/// If the server dies, the kernel sends the child SIGTERM. It does so as soon as the *thread* that forked has gone, so
/// each child has a thread of its own that forks it and then waits for it.
class ChildRun {
 public:
  /// Throws `SystemError`.
  ChildRun(Arguments argv, const std::string& folder);
  ChildRun(const ChildRun&) = delete;
  ChildRun& operator=(const ChildRun&) = delete;

  /// Waits for its exit.
  ~ChildRun() = default;

  [[nodiscard]] pid_t process() const { return process_; }

  /// Nothing while it runs.
  [[nodiscard]] std::optional<int> exit_code();

  /// The start of its standard error.
  [[nodiscard]] std::string complaint() const;

  void stop();

 private:
  void parent(Arguments argv, const std::string& folder, std::promise<pid_t> forked);

  Descriptor errors_;
  pid_t process_ = 0;
  std::mutex mutex_;  ///< Held to reap and to signal, so that a signal never reaches a reused ID.
  std::optional<int> exit_code_;
  std::jthread parent_;
};

}  // namespace assay
