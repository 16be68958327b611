// Supervisors are forked from a fork server: this program, started again with `supervisor_argument` as its first
// argument.
#pragma once

#include <string_view>

namespace assay {

inline constexpr std::string_view supervisor_argument = "--supervise";

int supervisor_main();

}  // namespace assay
