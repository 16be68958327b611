#include "sandbox/supervisor/leftovers.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "sandbox/observer/tracee.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

constexpr std::chrono::seconds time_for_any_work{2};
constexpr std::chrono::seconds time_for_last_input{30};

/// A busy pipeline can be caught with all its processes asleep.
constexpr std::chrono::milliseconds longest_pause_in_work{200};

/// What all the leftovers together are doing.
struct LeftoverActivity {
  std::set<std::string> files;  ///< Open for writing.
  bool runs = false;
  bool wakes_in_time = false;
  bool has_unread_input = false;
  bool has_ended_input = false;
};

void note_written_files(pid_t process, LeftoverActivity& activity) {
  const std::string folder = fmt::format("/proc/{}/fd", process);
  for (const FolderEntry& entry : list_folder(folder)) {
    // The link's own mode says how the file was opened.
    const std::string link = join_path(folder, entry.name);
    const auto path = (status_of(link).mode & S_IWUSR) != 0 ? path_behind(link) : std::nullopt;
    if (path && !is_within("/proc", *path) && !is_within("/sys", *path) && status_of(*path).kind == FileKind::file) {
      activity.files.insert(*path);
    }
  }
}

void note_piped_input(pid_t process, LeftoverActivity& activity) {
  const std::string link = descriptor_link(process, 0);
  if (struct stat raw{}; ::stat(link.c_str(), &raw) == 0 && S_ISFIFO(raw.st_mode)) {
    const auto pipe = Descriptor::open(link, O_RDONLY | O_NONBLOCK);
    pollfd state{.fd = pipe.get(), .events = POLLIN};
    ::poll(&state, 1, 0);
    activity.has_unread_input = activity.has_unread_input || (state.revents & POLLIN) != 0;
    activity.has_ended_input = activity.has_ended_input || (state.revents & POLLHUP) != 0;
  }
}

/// Running, waiting for the disk, or held by the observer.
bool has_running_thread(pid_t process) {
  const auto threads = list_folder(fmt::format("/proc/{}/task", process));
  return std::ranges::any_of(threads, [](const FolderEntry& thread) {
    return std::string_view("RDt").find(thread_state(std::stoi(thread.name))) != std::string_view::npos;
  });
}

/// Whether it is in a sleep that is short enough to be waited for.
bool is_in_short_sleep(pid_t process) {
  // "NUMBER CLOCK FLAGS TIME ...", for this call.
  const std::string call = read_file(fmt::format("/proc/{}/syscall", process));
  char* rest = nullptr;
  if (std::strtol(call.c_str(), &rest, 10) != SYS_clock_nanosleep) {
    return false;
  }

  const auto clock = static_cast<clockid_t>(std::strtoull(rest, &rest, 16));
  const bool is_absolute = (std::strtoull(rest, &rest, 16) & TIMER_ABSTIME) != 0;
  const auto end = read_tracee_value<timespec>(process, std::strtoull(rest, nullptr, 16));
  timespec start{};
  if (is_absolute) {
    ::clock_gettime(clock, &start);
  }
  return end && end->tv_sec - start.tv_sec <= time_for_any_work.count();
}

LeftoverActivity survey_leftovers() {
  LeftoverActivity activity;
  for (const Relative& relative : find_descendants()) {
    try {
      activity.runs = activity.runs || has_running_thread(relative.id);
      note_written_files(relative.id, activity);
      note_piped_input(relative.id, activity);
      activity.wakes_in_time = activity.wakes_in_time || is_in_short_sleep(relative.id);
    } catch (const Error&) {
      // It has just gone, or is another user's.
    }
  }
  return activity;
}

}  // namespace

bool Leftovers::deserve_time() {
  const LeftoverActivity activity = survey_leftovers();
  const Instant now = Instant::clock::now();
  files_ = activity.files;

  if (activity.runs && activity.has_ended_input && !files_.empty()) {
    last_finishing_ = now;
  }
  if (now - start_ >= time_for_any_work) {
    return now - last_finishing_ < longest_pause_in_work && now - start_ < time_for_last_input;
  }

  // One look can fall between a child's end and its parent's next step.
  const bool is_idle = files_.empty() && !activity.runs && !activity.wakes_in_time && !activity.has_unread_input;
  return !std::exchange(seemed_idle_, is_idle) || !is_idle;
}

}  // namespace assay
