// From a command line to the command that it names.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace assay {

/// Fills the named command's options from `words`, runs it and returns its status. Throws `UsageError`.
int run_command_line(const Command& root, const std::vector<std::string>& words);

}  // namespace assay
