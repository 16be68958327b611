// The project's units of time.
#pragma once

#include <chrono>

namespace assay {

using Duration = std::chrono::microseconds;

/// Since the Unix epoch.
using Timestamp = std::chrono::microseconds;

inline Timestamp timestamp_now() {
  return std::chrono::duration_cast<Timestamp>(std::chrono::system_clock::now().time_since_epoch());
}

inline std::int64_t to_milliseconds(Duration duration) {
  return std::chrono::round<std::chrono::milliseconds>(duration).count();
}

class Stopwatch {
 public:
  [[nodiscard]] Duration elapsed() const {
    return std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - start_);
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace assay
