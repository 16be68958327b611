// Keeps secrets out of what commands print.
#pragma once

#include <bitset>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

class Executor;

/// Replaces secrets by `***` in one stream, however it is cut into pieces.
class SecretMask {
 public:
  /// Each line of a value is a secret by itself. One of under 8 bytes is not, since `true` or `main` is everywhere.
  explicit SecretMask(const std::vector<std::string>& values);

  [[nodiscard]] bool empty() const { return secrets_.empty(); }

  /// Holds back an end that could be the start of a secret.
  std::string feed(std::string_view bytes) { return scan(bytes, false); }

  /// What was held back.
  std::string finish() { return scan({}, true); }

  /// A text that is not part of the stream.
  [[nodiscard]] std::string whole(std::string_view text) const { return SecretMask(secrets_).scan(text, true); }

 private:
  std::string scan(std::string_view bytes, bool at_end);

  std::vector<std::string> secrets_;  ///< The longest first.
  std::bitset<256> first_bytes_;
  std::string held_;
};

/// `inner`, with both streams of each command masked.
std::shared_ptr<Executor> with_secrets_masked(std::shared_ptr<Executor> inner, SecretMask mask);

}  // namespace assay
