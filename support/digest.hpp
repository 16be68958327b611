// SHA-256 says what something is, even when it was crafted. XXH3 says whether our own bytes were damaged.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>

namespace assay {

struct Digest {
  std::array<char, 32> bytes{};

  bool operator==(const Digest&) const = default;

  std::strong_ordering operator<=>(const Digest& other) const { return view() <=> other.view(); }

  static auto fields(auto& self, auto visit) { return visit(self.bytes); }

  [[nodiscard]] std::string_view view() const { return {bytes.data(), bytes.size()}; }

  [[nodiscard]] std::string hex() const;
};

class Sha256 {
 public:
  Sha256();

  Sha256& add(std::string_view bytes);
  Digest finish();

 private:
  alignas(8) std::array<char, 112> state_{};  ///< libcrypto's context, kept opaque to spare every file its headers.
};

Digest sha256(std::string_view bytes);

/// Is shown a file's bytes as they are read. It may throw to stop the reading.
using Tap = std::function<void(std::string_view)>;

/// Of an open file. Knowing its size saves one read.
Digest sha256_of_file(int file, const Tap& tap = {}, std::uint64_t expected_size = 0);
Digest sha256_of_file(const std::string& path, const Tap& tap = {});
Digest hmac_sha256(std::string_view key, std::string_view bytes);

/// Takes the same time wherever the two differ.
bool same_secret(std::string_view left, std::string_view right);

using Checksum = std::array<char, 16>;

Checksum checksum(std::string_view bytes, std::uint64_t seed = 0);
std::uint64_t quick_hash(std::string_view bytes, std::uint64_t seed = 0);

/// `checksum`, of bytes that arrive in pieces.
class RunningChecksum {
 public:
  RunningChecksum();

  void add(std::string_view bytes);
  [[nodiscard]] Checksum value() const;

 private:
  alignas(64) std::array<char, 576> state_{};  ///< xxHash's state, kept opaque.
};

std::string to_hex(std::string_view bytes);
std::string random_bytes(std::size_t count);

inline std::string random_hex(std::size_t byte_count) {
  return to_hex(random_bytes(byte_count));
}

}  // namespace assay

template <>
struct std::hash<assay::Digest> {
  std::size_t operator()(const assay::Digest& digest) const noexcept {
    std::size_t start = 0;
    std::memcpy(&start, digest.bytes.data(), sizeof start);
    return start;
  }
};
