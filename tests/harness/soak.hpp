// Tests that are quick in CI, and that `ASSAY_SOAK=1` runs at full length.
#pragma once

#include <cstdlib>

namespace assay::test {

template <typename Amount>
Amount quick_or_soak(Amount quick, Amount soak) {
  return std::getenv("ASSAY_SOAK") != nullptr ? soak : quick;
}

}  // namespace assay::test
