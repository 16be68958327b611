// Keeps secrets out of what commands print.
#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/secrets.hpp"

namespace assay {

/// Replaces secrets by `***` in one stream, however it is cut into pieces. Colours within a secret do not hide it,
/// since reports drop them.
class SecretMask {
 public:
  SecretMask() = default;

  /// Each line of a value is a secret by itself, unless it is too short.
  explicit SecretMask(const std::vector<Secret>& secrets);

  [[nodiscard]] bool empty() const { return lines_.empty(); }

  /// Holds back an end that could be the start of a secret.
  std::string feed(std::string_view bytes) { return scan(bytes, false); }

  /// What was held back.
  std::string finish() { return scan({}, true); }

  /// A text that is not part of the stream.
  [[nodiscard]] std::string whole(std::string_view text) const;

 private:
  std::string scan(std::string_view bytes, bool at_end);

  std::vector<std::string> lines_;  ///< The longest first.
  std::bitset<256> first_bytes_;
  std::string held_;
};

}  // namespace assay
