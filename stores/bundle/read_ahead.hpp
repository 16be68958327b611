// Lets one thread decompress while another hashes and writes.
#pragma once

#include "stores/bundle/stream.hpp"

namespace assay {

/// The same bytes, and the same exception at the same place. `source` is called on a thread of its own, a few
/// megabytes ahead at most, and must never wait for long.
ByteSource read_ahead(ByteSource source);

}  // namespace assay
