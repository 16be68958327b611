// Which files are newer than which, as far as a build tool could tell.
#pragma once

#include <functional>

#include "stores/cache/facts.hpp"

namespace assay {

/// Two trees have the same digest if each derived file is older, newer or as old as the same other files in both.
/// Missing files take no part.
Digest time_order_of(const std::vector<TimedFile>& files, const std::function<FileStatus(std::size_t)>& status_at);

}  // namespace assay
