#include "sandbox/supervisor/shutdown.hpp"

#include <csignal>

namespace assay {
namespace {

/// Most trees are gone this soon after their group's TERM or their leader's exit, and then /proc need not be read.
constexpr std::chrono::milliseconds settling_time{50};

constexpr std::chrono::milliseconds leftover_look_interval{20};

/// A process may fork between our finding and killing it.
constexpr std::chrono::milliseconds kill_interval{10};

}  // namespace

bool Shutdown::signal_group(int signal) const {
  return !leader_reaped_ && ::kill(-leader_, signal) == 0;
}

void Shutdown::settle(std::chrono::milliseconds time) {
  stage_ = Stage::settling;
  next_step_ = Instant::clock::now() + time;
  stage_end_ = Instant::clock::now() + termination_grace;
}

void Shutdown::stop_waiting() {
  if (leftovers_) {
    cut_short_ = leftovers_->open_files();
    leftovers_.reset();
    settle({});
  }
}

void Shutdown::terminate() {
  stop_waiting();
  if (stage_ == Stage::running) {
    group_terminated_ = signal_group(SIGTERM);
    signal_group(SIGCONT);
    settle(settling_time);
  }
}

void Shutdown::kill() {
  stop_waiting();
  if (stage_ != Stage::killed) {
    stage_ = Stage::killed;
    next_step_ = Instant::clock::now() + (signal_group(SIGKILL) ? kill_interval : std::chrono::milliseconds(0));
    stage_end_ = next_step_ + termination_grace;
  }
}

void Shutdown::leader_was_reaped() {
  leader_reaped_ = true;
  if (stage_ == Stage::running) {
    stage_ = Stage::waiting;
    next_step_ = Instant::clock::now() + settling_time;
    leftovers_.emplace();
  }
}

std::optional<Instant> Shutdown::deadline() const {
  return stage_ == Stage::running ? std::nullopt : std::optional(next_step_);
}

bool Shutdown::advance() {
  if (stage_ == Stage::running || Instant::clock::now() < next_step_) {
    return true;
  }
  if (leftovers_ && leftovers_->deserve_time()) {
    next_step_ = Instant::clock::now() + leftover_look_interval;
    return true;
  }

  stop_waiting();
  if (stage_ == Stage::terminated) {
    kill();
    return true;
  }

  const bool last_try = stage_ == Stage::killed && Instant::clock::now() > stage_end_;
  for (const Relative& relative : find_descendants()) {
    if (stage_ == Stage::killed) {
      ::kill(relative.id, SIGKILL);
    } else if (!group_terminated_ || relative.group != leader_) {
      ::kill(relative.id, SIGTERM);
      ::kill(relative.id, SIGCONT);
    }
  }

  next_step_ = stage_ == Stage::killed ? Instant::clock::now() + kill_interval : stage_end_;
  stage_ = std::max(stage_, Stage::terminated);
  return !last_try;
}

}  // namespace assay
