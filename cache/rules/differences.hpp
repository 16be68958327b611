// Puts into words how what is there now differs from what a stored result had.
#pragma once

#include <string>
#include <vector>

#include "stores/cache/entry.hpp"

namespace assay {

using Differences = std::vector<std::string>;

enum class Effort : std::uint8_t { first_differences, all_differences };

std::string describe_change(std::string_view path, const FileState& before, const FileState& now);

Differences compare_parts(const std::vector<KeyPart>& before, const std::vector<KeyPart>& now);
Differences compare_files(const Section& before, const Section& now);

/// The names in `folder` that came, went or changed their kind, each with its difference.
std::vector<std::pair<std::string, std::string>> compare_entries(std::string_view folder,
                                                                 const std::vector<FolderEntry>& before,
                                                                 const std::vector<FolderEntry>& now);

/// The first few, for one line.
std::string summarise(const Differences& differences);

}  // namespace assay
