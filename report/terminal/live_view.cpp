#include "report/terminal/live_view.hpp"

#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "report/wording.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr auto tick_interval = std::chrono::milliseconds(100);
constexpr std::size_t longest_unfinished_line = 4096;
constexpr std::size_t most_pending_text = 65536;

/// The first row is erased on its own, since tmux takes "erase down" from the screen's top for a page to keep.
constexpr std::string_view erase_view = "\r\x1b[0m\x1b[K\n\x1b[J\x1b[A";
constexpr std::string_view wrapping_off = "\x1b[?7l";
constexpr std::string_view wrapping_on = "\x1b[?7h";

/// After `assay run &`, the rows below the cursor are the shell's.
bool is_in_background(int terminal) {
  const pid_t foreground = ::tcgetpgrp(terminal);
  return foreground > 0 && foreground != ::getpgrp();
}

winsize size_of_terminal(int terminal) {
  winsize size{};
  const bool known = ::ioctl(terminal, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0;
  return known ? size : winsize{.ws_row = 24, .ws_col = 80};
}

}  // namespace

LiveView::~LiveView() {
  stop();
}

void LiveView::on(const Event& event) {
  if (std::holds_alternative<RunFinished>(event)) {
    stop();
    return;
  }

  const std::scoped_lock lock(mutex_);
  progress_.on(event);
  if (std::holds_alternative<RunStarted>(event) && !running_) {
    clock_ = {};
    running_ = true;
    ticker_ = std::thread([this] { tick(); });
  }
}

void LiveView::write(std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  pending_ += bytes;
  if (pending_.size() > most_pending_text) {
    repaint();
  }
}

void LiveView::flush() {
  const std::scoped_lock lock(mutex_);
  if (!running_ || mid_line_ || pending_.find('\n') != std::string::npos) {
    repaint();
  }
}

void LiveView::tick() {
  std::unique_lock lock(mutex_);
  while (!stopped_.wait_for(lock, tick_interval, [this] { return !running_; })) {
    wanted_ = true;
    repaint();
  }
}

void LiveView::stop() {
  {
    const std::scoped_lock lock(mutex_);
    running_ = false;
    if (drawn_) {
      repaint();
    }
  }

  stopped_.notify_one();
  if (ticker_.joinable()) {
    ticker_.join();
  }
}

/// One write, so that the terminal shows no half of it.
void LiveView::repaint() {
  const bool ours = !is_in_background(terminal_->descriptor());
  std::string text(drawn_ && ours ? erase_view : "");
  text += take_finished_text();

  const std::string view = running_ && wanted_ && ours && !mid_line_ ? drawing() : "";
  drawn_ = !view.empty();
  terminal_->write(text + view);
  terminal_->flush();
}

std::string LiveView::take_finished_text() {
  std::size_t end = pending_.rfind('\n') + 1;
  mid_line_ = mid_line_ && end == 0;

  // A progress bar starts its line over and over, and only its latest state matters.
  if (pending_.size() - end > longest_unfinished_line) {
    const std::size_t restart = pending_.rfind('\r', pending_.find_last_not_of('\r'));
    if (restart != std::string::npos && restart > end) {
      pending_.erase(end, restart - end);
    }
  }

  if (!running_ || mid_line_ || pending_.size() - end > longest_unfinished_line) {
    mid_line_ = mid_line_ || end < pending_.size();
    end = pending_.size();
  }

  std::string text = pending_.substr(0, end);
  pending_.erase(0, end);
  return text;
}

/// Wrapping is off, so a row of wide characters cannot spoil the count of rows to go back up.
std::string LiveView::drawing() const {
  const winsize size = size_of_terminal(terminal_->descriptor());
  const std::size_t width = size.ws_col - 1U;
  const std::vector<std::string> rows = progress_.rows(clock_.elapsed(), width, size.ws_row / 2U);
  if (rows.empty()) {
    return {};
  }

  return fmt::format("{}{}\r\n{}\r\x1b[{}A{}", wrapping_off, shortened(visible_line(pending_), width),
                     fmt::join(rows, "\r\n"), rows.size(), wrapping_on);
}

}  // namespace assay
