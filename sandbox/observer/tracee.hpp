// Looks into a thread of the job. What has gone, or was never there, is absent: the thread's own call then fails too.
// What we are not allowed to see throws `Error`.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace assay {

bool read_tracee_bytes(pid_t thread, std::uint64_t address, std::span<char> bytes);

template <typename T>
std::optional<T> read_tracee_value(pid_t thread, std::uint64_t address) {
  T value{};
  const bool read = read_tracee_bytes(thread, address, {reinterpret_cast<char*>(&value), sizeof value});
  return read ? std::optional(value) : std::nullopt;
}

/// A null pointer reads as the empty path.
std::optional<std::string> read_tracee_path(pid_t thread, std::uint64_t address);

/// The link in /proc for one of its descriptors, or for its current folder with `AT_FDCWD`.
std::string descriptor_link(pid_t thread, int descriptor);

/// Where such a link leads. Absent for a pipe, a socket or a deleted file.
std::optional<std::string> path_behind(const std::string& link);

/// The number at `position` in a line of /proc/THREAD/status, such as "Tgid".
std::optional<long> tracee_status(pid_t thread, std::string_view field, std::size_t position = 0);

/// The letter in /proc/THREAD/stat, such as `R` for running. `X` if it has gone.
char thread_state(pid_t thread);

inline bool is_live_thread(pid_t thread) {
  const char state = thread_state(thread);
  return state != 'X' && state != 'Z';
}

pid_t process_of(pid_t thread);

}  // namespace assay
