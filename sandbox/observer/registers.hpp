// Changes what a stopped thread's system call is given, or gives. All of this depends on the architecture.
#pragma once

#include <sys/types.h>

#include <cstdint>

namespace assay {

/// At the stop before a call. A thread that has been killed meanwhile is left alone.
void set_first_argument(pid_t thread, std::uint64_t value);

/// At the stop after a call. Negative for an error number.
void set_call_result(pid_t thread, std::int64_t result);

}  // namespace assay
