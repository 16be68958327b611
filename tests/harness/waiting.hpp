// Waiting for another process without guessing how long it takes.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "support/descriptor.hpp"

namespace assay::test {

/// Only ever reached by a test that fails, so it can be generous to a busy machine.
inline constexpr std::chrono::seconds time_limit{90};

/// Throws "still waiting for WHAT" if the condition does not come true in time.
void wait_until(std::string_view what, const std::function<bool()>& condition, std::chrono::seconds limit = time_limit);

/// A zombie is not alive.
bool is_alive(pid_t process);

/// A point at which jobs stop until the test lets them on. It is a FIFO from which each job reads one line. This object
/// is its only writer, so every job that waits is let go when it is destroyed, or when the test crashes.
class Gate {
 public:
  explicit Gate(std::string path);

  /// Shell text that stops here.
  [[nodiscard]] std::string command() const;

  /// How many have come to the gate so far, whether or not they have gone on.
  [[nodiscard]] int arrivals() const;

  void await_arrivals(int count = 1) const;

  /// Lets on all who wait, and all who come later.
  void open() const;

  void admit_one() const;

  /// Makes later arrivals wait again.
  void close() const;

 private:
  std::string path_;
  Descriptor fifo_;
};

}  // namespace assay::test
