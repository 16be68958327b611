// `--since REF`: runs what the changes since the merge base, committed or not, can affect.
#pragma once

#include <optional>
#include <string>

#include "orchestrator/select/changes.hpp"

namespace assay {

/// Leaves the other jobs out. With no merge base it leaves none out, and returns a warning that says so. Throws a
/// `UsageError` if `ref` names no commit.
[[nodiscard]] std::optional<std::string> keep_affected_since(Plan& plan, const Workspace& workspace,
                                                             const std::string& ref, const JobRecords& records);

}  // namespace assay
