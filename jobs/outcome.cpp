#include "jobs/outcome.hpp"

#include <algorithm>
#include <array>

namespace assay {
namespace {

/// A value read from a newer store may lie past the end.
template <std::size_t size>
std::string_view word_at(const std::array<const char*, size>& words, auto value) {
  const auto index = static_cast<std::size_t>(value);
  return index < size ? words[index] : "unknown";
}

}  // namespace

bool is_failure(JobState state) {
  return state == JobState::failed || state == JobState::timed_out || state == JobState::error;
}

std::string_view name_of(JobState state) {
  return word_at(std::array{"passed", "failed", "timed_out", "skipped", "cancelled", "not_selected", "error"}, state);
}

std::string_view name_of(CacheStatus status) {
  return word_at(std::array{"hit", "miss", "off", "refused"}, status);
}

std::string_view name_of(Refusal refusal) {
  return word_at(std::array{"too_many_files", "input_changed", "changed_source", "undeclared_output", "changed_outside",
                            "shared_output", "unstorable_output", "connection", "needs_tracing", "unobserved", "flaky",
                            "too_large", "tool_failed", "store_failed", "secret", "cut_short"},
                 refusal);
}

std::string_view name_of(Severity severity) {
  return word_at(std::array{"error", "warning", "info"}, severity);
}

bool RunReport::passed() const {
  return dry_run || std::ranges::all_of(results, [](const JobResult& result) {
           return result.state == JobState::passed || result.state == JobState::not_selected;
         });
}

}  // namespace assay
