// What `assay bench` repeats, and what it keeps of each repetition.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/events.hpp"

namespace assay {

/// A cold run starts with empty stores. A warm run has what the cold run before it left there.
enum class Warmth : std::uint8_t { cold, warm };

inline std::string_view name_of(Warmth warmth) {
  return warmth == Warmth::cold ? "cold" : "warm";
}

/// One whole run.
struct Trial {
  Plan plan;
  RunReport report;
  std::optional<std::string> downloads;  ///< Under `verify`, the state of the download store.
  std::vector<std::string> objections;   ///< Under `verify`, why the receipt does not pass.
};

/// Runs the pipeline once, and keeps all its stores in the folder.
using Pipeline = std::function<Trial(const std::string& stores, EventSink& sink)>;

struct TimedTrial {
  Duration duration{};  ///< From reading the configuration to closing the stores.
  RunReport report;
  std::optional<std::string> downloads;
};

/// Every run passed, and had this plan.
struct Trials {
  Plan plan;
  std::vector<TimedTrial> cold;
  std::vector<TimedTrial> warm;
};

}  // namespace assay
