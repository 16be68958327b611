#include "report/terminal/progress.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "report/terminal/palette.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"
#include "support/variant.hpp"

namespace assay {
namespace {

constexpr Palette live_palette{.colour = true};
constexpr std::size_t most_job_rows = 10;
constexpr std::size_t spinner_width = 2;
constexpr std::size_t timing_width = 20;
constexpr std::size_t bar_width = 20;

std::string_view spinner_at(Duration now) {
  constexpr std::array frames{"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
  return frames.at(static_cast<std::size_t>(to_milliseconds(now) / 100) % frames.size());
}

/// Never full: a job that has outlasted its estimate is not done.
std::string progress_bar(Duration elapsed, Duration estimate) {
  const auto filled = std::min(bar_width - 1, static_cast<std::size_t>(elapsed * bar_width / estimate));
  return live_palette.paint(Tone::cyan, fmt::format("{:━<{}}", "", filled)) +
         live_palette.paint(Tone::faint, fmt::format("{:─<{}}", "", bar_width - filled));
}

}  // namespace

void Progress::on(const Event& event) {
  match(
      event,
      [&](const RunStarted& run) {
        plan_ = run.plan;
        estimates_ = run.estimates;
        total_ = static_cast<std::size_t>(std::ranges::count_if(
            reported_jobs(*plan_), [&](JobIndex job) { return plan_->roles[job] != Role::left_out; }));
      },
      [&](const JobStarted& started) { start(started); }, [&](const JobFinished& finished) { finish(finished); },
      [&](const ServiceReady& ready) {
        if (const auto found = std::ranges::find(running_, ready.job, &Running::job); found != running_.end()) {
          found->activity = Activity::serving;
        }
      },
      [](const auto&) {});
}

void Progress::start(const JobStarted& started) {
  const Job& job = plan_->jobs[started.job];
  const bool has_estimate = started.job < estimates_.size() && !job.service && !started.restored;

  std::erase_if(running_, [&](const Running& running) { return running.job == started.job; });
  running_.push_back({.job = started.job,
                      .name = printable(job.name),
                      .since = started.at,
                      .estimate = has_estimate ? estimates_[started.job] : std::nullopt,
                      .activity = started.restored ? Activity::restoring : Activity::running});
}

void Progress::finish(const JobFinished& finished) {
  std::erase_if(running_, [&](const Running& running) { return running.job == finished.job; });
  if (plan_->jobs[finished.job].is_group() || finished.result.state == JobState::not_selected) {
    return;
  }

  ++done_;
  restored_ += finished.result.restored() ? 1U : 0U;
  if (is_failure(finished.result.state)) {
    failed_.push_back(finished.job);
  }
}

std::vector<std::string> Progress::rows(Duration now, std::size_t width, std::size_t height) const {
  if (height == 0 || width <= spinner_width) {
    return {};
  }
  const auto shown = std::span(running_).first(std::min({running_.size(), most_job_rows, height - 1}));

  std::size_t name_width = 0;
  for (const Running& running : shown) {
    name_width = std::max(name_width, running.name.size());
  }
  name_width = std::min(name_width, std::max(width / 3, width - std::min(width, spinner_width + 2 + timing_width)));

  std::vector<std::string> rows;
  for (const Running& running : shown) {
    rows.push_back(job_row(running, now, name_width, width));
  }
  rows.push_back(totals_row(now, running_.size() - shown.size(), width));
  return rows;
}

std::string Progress::job_row(const Running& running, Duration now, std::size_t name_width, std::size_t width) {
  const Duration elapsed = std::max(now - running.since, Duration());
  std::string timing = format_duration(elapsed);
  if (running.activity != Activity::running) {
    timing = running.activity == Activity::serving ? "ready, up " + timing : std::string(restored_label);
  } else if (running.estimate) {
    timing += " of about " + format_duration(*running.estimate);
  }

  const std::size_t room = width - spinner_width;
  const std::string text = fmt::format("{:{}}  {}", shortened(running.name, name_width), name_width, timing);
  const std::string mark = running.activity == Activity::serving ? live_palette.mark(Tone::green, "●")
                                                                 : live_palette.mark(Tone::cyan, spinner_at(now));

  const std::size_t bar_start = name_width + 2 + timing_width + 3;
  if (running.estimate && *running.estimate > Duration() && bar_start + bar_width <= room) {
    return mark + fmt::format("{:{}}", text, bar_start) + progress_bar(elapsed, *running.estimate);
  }
  return mark + shortened(text, room);
}

std::string Progress::totals_row(Duration now, std::size_t hidden, std::size_t width) const {
  std::string text = fmt::format("{}/{} done in {}", done_, total_, format_duration(now));
  if (!failed_.empty()) {
    text += fmt::format(", {} failed ({})", failed_.size(), list_of_jobs(*plan_, failed_));
  }
  if (hidden > 0) {
    text += fmt::format(", {} more running", hidden);
  }
  if (restored_ > 0) {
    text += fmt::format(", {} {}", restored_, restored_label);
  }
  return live_palette.paint(failed_.empty() ? Tone::faint : Tone::red, shortened(text, width));
}

}  // namespace assay
