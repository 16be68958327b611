// The seccomp filter that stops a job at the calls that matter, and lets all others through at full speed.
#pragma once

#include <cstdint>
#include <span>

namespace assay {

/// How calls on files reach us. The job is traced either way.
enum class Interception : std::uint8_t {
  /// Through a listener, which Linux 6.6 and later wake on the caller's own CPU: several times cheaper than a stop.
  notification,
  /// As ptrace stops, like all other calls.
  stop,
};

/// What a stop's data says if the filter is ours, and not one that the job added.
inline constexpr std::uint16_t native_call_mark = 0xa55a;
inline constexpr std::uint16_t foreign_call_mark = 0xa55b;

/// Those worth trying on this machine, best first.
std::span<const Interception> interceptions();

/// Compiles the likeliest filter now, for processes that are forked later.
void prepare_filters();

/// Puts this thread, and all that it starts, under the filter. Returns the listener, or -1 if it needs none. Throws
/// `Error`.
int install_filter(Interception interception);

}  // namespace assay
