// Many tools print the workspace's path. A log that is restored in another checkout gets that one's in its place.
#pragma once

#include <optional>
#include <string_view>

#include "stores/log.hpp"

namespace assay {

/// Nothing if `from` also stands within a longer name, where it may not mean the workspace.
std::optional<Log> move_log(LogReader& log, std::string_view from, std::string_view to, LogWriter writer);

}  // namespace assay
