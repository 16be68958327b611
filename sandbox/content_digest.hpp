// The digest by which the observer, the cache and a cluster's nodes know what a path holds.
#pragma once

#include <fcntl.h>

#include <string>

#include "support/digest.hpp"
#include "support/file_status.hpp"

namespace assay {

/// Of a link's target, of the entries of git's index, or else of a file's bytes; `tap` is shown the first and the last.
/// Empty for any other kind. A relative path starts at `folder`, which is called `folder_path`. Throws `Error`.
Digest content_digest(const std::string& path, const FileStatus& status, const Tap& tap = {}, int folder = AT_FDCWD,
                      std::string_view folder_path = {});

}  // namespace assay
