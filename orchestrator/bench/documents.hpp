// The report of `assay bench`, for people and for programs.
#pragma once

#include <string>

#include "orchestrator/bench/comparison.hpp"
#include "orchestrator/bench/conditions.hpp"

namespace assay {

std::string bench_text(const Comparison& comparison, const BenchConditions& conditions);
std::string bench_document(const Comparison& comparison, const BenchConditions& conditions);

}  // namespace assay
