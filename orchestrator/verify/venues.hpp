// Chooses and prepares the place where a profile's checks run.
#pragma once

#include <string>

#include "orchestrator/verify/committed_checks.hpp"
#include "orchestrator/verify/verify.hpp"
#include "sandbox/executors/venue.hpp"
#include "stores/verify/scratch.hpp"

namespace assay {

struct VenueRequest {
  const VerifyOptions* options = nullptr;
  const VerifyPlaces* places = nullptr;
  const CommittedChecks* checks = nullptr;
  const Checkout* checkout = nullptr;
  const ScratchFolder* scratch = nullptr;
  std::string repository;
};

/// Its executor must go before the loop does. Throws `UsageError` if the venue
/// cannot be had, or does not go with the flags.
Venue open_venue(const VenueRequest& request, EventLoop& loop);

}  // namespace assay
