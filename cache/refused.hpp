// Thrown wherever it turns out that a job's result cannot be stored. The message names the path and the way out.
#pragma once

#include "jobs/outcome.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace assay {

class Refused : public Error {
 public:
  template <typename... Args>
  Refused(Refusal kind, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), kind_(kind) {}

  [[nodiscard]] Refusal kind() const { return kind_; }

  [[nodiscard]] CacheReport report(CacheStatus status) const {
    return {.status = status, .reason = what(), .refusal = kind_};
  }

 private:
  Refusal kind_;
};

inline constexpr const char* advice_to_trust_lists =
    "to cache it by its declared inputs alone, add `observe: false` to its cache";

inline Refused tracing_refusal(const std::string& gap) {
  return {Refusal::needs_tracing, "it cannot be observed, as {}; {}", printable(gap), advice_to_trust_lists};
}

}  // namespace assay
