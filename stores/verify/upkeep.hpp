// Looks after the stores of `verify`, for `assay cache`.
//
// Each function also sweeps what crashed runs left. None creates a store, or touches a leased one, a receipt, a
// daemon's binding or an unsafe root.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "stores/verify/places.hpp"
#include "support/clock.hpp"

namespace assay {

/// How many of each were removed.
struct VerifyUpkeep {
  std::size_t download_stores = 0;
  std::size_t results = 0;
  std::size_t leftovers = 0;
  std::vector<std::string> notes;  ///< Damage that was found, and what the user has to mend.
};

/// Removes what is expired, damaged or beyond the limits.
VerifyUpkeep prune_verify_stores(const VerifyPlaces& places, Timestamp now = timestamp_now());

/// The same, after reading every result and binding.
VerifyUpkeep check_verify_stores(const VerifyPlaces& places, Timestamp now = timestamp_now());

VerifyUpkeep clear_verify_stores(const VerifyPlaces& places);

}  // namespace assay
