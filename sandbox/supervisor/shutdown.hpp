// Sees a job's processes out: it waits for leftovers that are at work, then sends TERM, and at last KILL.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/supervisor/descendants.hpp"
#include "sandbox/supervisor/leftovers.hpp"

namespace assay {

/// For the job whose first process, and process group, is `leader`.
class Shutdown {
 public:
  explicit Shutdown(pid_t leader) : leader_(leader) {}

  void terminate();
  void kill();

  /// What it leaves behind is terminated too, once it has had its time.
  void leader_was_reaped();

  /// When `advance` next has something to do.
  [[nodiscard]] std::optional<Instant> deadline() const;

  /// Returns false if processes are left that KILL does not end: another user's, or stuck in the kernel.
  bool advance();

  /// The files that leftovers had open for writing when they were ended.
  [[nodiscard]] const std::vector<std::string>& cut_short() const { return cut_short_; }

 private:
  enum class Stage : std::uint8_t { running, waiting, settling, terminated, killed };

  void settle(std::chrono::milliseconds time);
  void stop_waiting();
  bool signal_group(int signal) const;

  pid_t leader_;
  bool leader_reaped_ = false;  ///< From then on, its number may become somebody else's.
  bool group_terminated_ = false;
  Stage stage_ = Stage::running;
  Instant next_step_;
  Instant stage_end_;
  std::optional<Leftovers> leftovers_;  ///< While waiting.
  std::vector<std::string> cut_short_;
};

}  // namespace assay
