// Which paths a job's declared outputs stand for.
#pragma once

#include <string_view>

#include "jobs/glob.hpp"

namespace assay {

/// Whether the path lies in installed packages that only a wildcard would lead into. `**/dist` is not meant to empty
/// every package's `dist`, while `bundle` does include `bundle/node_modules`.
bool is_spared_package(const GlobSet& outputs, std::string_view path);

inline bool is_output(const GlobSet& outputs, std::string_view path) {
  return outputs.covers(path) && !is_spared_package(outputs, path);
}

}  // namespace assay
