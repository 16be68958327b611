// Runs a profile on a committed tree in a throw-away checkout, and writes a receipt.
#pragma once

#include <string>

#include "jobs/events.hpp"
#include "orchestrator/verify/options.hpp"
#include "orchestrator/verify/receipt.hpp"
#include "sandbox/event_loop.hpp"
#include "stores/verify/places.hpp"

namespace assay {

struct Verification {
  Receipt receipt;
  std::string receipt_file;  ///< Empty if it could not be kept.
  Plan plan;                 ///< Its root is gone. After a conflict, this and the report are empty.
  RunReport report;
};

/// The sink hears one run, or none after a conflict, and notices before and after it. Whatever the outcome, no
/// checkout, container or disposable store is left. A signal during the checks cancels them, and one before them is an
/// `Error`: `loop.signal()` tells both from a failure.
Verification verify(const VerifyOptions& options, const VerifyPlaces& places, EventLoop& loop, EventSink& sink);

}  // namespace assay
