// The private key that authenticates results, and hides passed variables in fingerprints.
#pragma once

#include <cstddef>
#include <string>

namespace assay {

inline constexpr std::size_t local_key_size = 32;

/// The key in `folder`. One that is missing, damaged or open to others is replaced, which makes every stored result
/// foreign. Throws an `Error` if it can be neither read nor made.
std::string load_local_key(const std::string& folder);

}  // namespace assay
