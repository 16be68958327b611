// The one failure of observation that the job can notice.
#pragma once

#include "support/error.hpp"

namespace assay {

/// The job is about to do what may go otherwise because it is observed.
class TracingConflict : public Error {
 public:
  using Error::Error;
};

}  // namespace assay
