// What is running now, as rows for the live view.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jobs/events.hpp"

namespace assay {

class Progress {
 public:
  void on(const Event& event);

  /// At most `height` rows of at most `width` characters, at `now` since the start of the run.
  [[nodiscard]] std::vector<std::string> rows(Duration now, std::size_t width, std::size_t height) const;

 private:
  enum class Activity : std::uint8_t { running, restoring, serving };

  struct Running {
    JobIndex job = 0;
    std::string name;
    Duration since{};
    std::optional<Duration> estimate;
    Activity activity = Activity::running;
  };

  void start(const JobStarted& started);
  void finish(const JobFinished& finished);
  static std::string job_row(const Running& running, Duration now, std::size_t name_width, std::size_t width);
  [[nodiscard]] std::string totals_row(Duration now, std::size_t hidden, std::size_t width) const;

  const Plan* plan_ = nullptr;
  std::vector<std::optional<Duration>> estimates_;
  std::vector<Running> running_;
  std::size_t total_ = 0;
  std::size_t done_ = 0;
  std::size_t restored_ = 0;
  std::vector<JobIndex> failed_;
};

}  // namespace assay
