// Why the job `build` is not restored.
#pragma once

#include <fmt/core.h>

#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {

/// It runs the job.
inline std::string miss_reason(const Project& project, const With& with = {}) {
  return project.run({"build"}, with).job()["cache"]["reason"].get<std::string>();
}

}  // namespace assay::test
