// Thrown wherever it turns out that a job's result cannot be stored. The message names the path and the way out.
#pragma once

#include "jobs/outcome.hpp"
#include "support/error.hpp"

namespace assay {

class Refused : public Error {
 public:
  template <typename... Args>
  Refused(Refusal kind, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), kind_(kind) {}

  [[nodiscard]] Refusal kind() const { return kind_; }

 private:
  Refusal kind_;
};

}  // namespace assay
