// What has to be the same for two reports of `assay bench` to be compared.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace assay {

/// Names and values, in the order shown. A variable or a path appears only as a hash, so that a report can be shared.
using BenchConditions = std::vector<std::pair<std::string, std::string>>;

/// `root` is the workspace. Call it before any second thread starts, for `process_umask`.
BenchConditions current_conditions(const std::string& root, unsigned slots);

}  // namespace assay
