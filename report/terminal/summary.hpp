// What is said when a run has ended. Its length does not grow with the number of jobs, except in a dry run.
#pragma once

#include <string>
#include <vector>

#include "report/log_tails.hpp"
#include "report/terminal/palette.hpp"

namespace assay {

std::vector<std::string> summary_lines(const FinishedRun& run, Palette palette);

}  // namespace assay
