#include "support/digest.hpp"

// The EVP interface loads providers on first use, which costs more than a whole warm run of a small workspace.
#define OPENSSL_SUPPRESS_DEPRECATED
#define XXH_STATIC_LINKING_ONLY
#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <sys/random.h>
#include <unistd.h>
#include <xxhash.h>

#include <bit>
#include <vector>

#include "support/descriptor.hpp"
#include "support/error.hpp"

namespace assay {
namespace {

SHA256_CTX* as_context(std::array<char, sizeof(SHA256_CTX)>& state) {
  return reinterpret_cast<SHA256_CTX*>(state.data());
}

unsigned char* as_output(Digest& digest) {
  return reinterpret_cast<unsigned char*>(digest.bytes.data());
}

}  // namespace

std::string Digest::hex() const {
  return to_hex(view());
}

Sha256::Sha256() {
  SHA256_Init(as_context(state_));
}

Sha256& Sha256::add(std::string_view bytes) {
  SHA256_Update(as_context(state_), bytes.data(), bytes.size());
  return *this;
}

Digest Sha256::finish() {
  Digest digest;
  SHA256_Final(as_output(digest), as_context(state_));
  return digest;
}

Digest sha256(std::string_view bytes) {
  return Sha256().add(bytes).finish();
}

Digest sha256_of_file(int file, const Tap& tap, std::uint64_t expected_size) {
  Sha256 hash;
  const auto take = [&](std::string_view piece) {
    hash.add(piece);
    if (tap) {
      tap(piece);
    }
  };
  read_pieces(file, take, expected_size);
  return hash.finish();
}

Digest sha256_of_file(const std::string& path, const Tap& tap) {
  return sha256_of_file(Descriptor::open(path, O_RDONLY | O_NONBLOCK).get(), tap);
}

Digest hmac_sha256(std::string_view key, std::string_view bytes) {
  Digest digest;
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  const int key_size = static_cast<int>(key.size());
  if (HMAC(EVP_sha256(), key.data(), key_size, data, bytes.size(), as_output(digest), nullptr) == nullptr) {
    throw Error("libcrypto cannot compute an HMAC");
  }
  return digest;
}

bool same_secret(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

Checksum checksum(std::string_view bytes, std::uint64_t seed) {
  return std::bit_cast<Checksum>(XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed));
}

std::uint64_t quick_hash(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

RunningChecksum::RunningChecksum() {
  static_assert(sizeof state_ >= sizeof(XXH3_state_t));
  XXH3_128bits_reset(reinterpret_cast<XXH3_state_t*>(state_.data()));
}

void RunningChecksum::add(std::string_view bytes) {
  XXH3_128bits_update(reinterpret_cast<XXH3_state_t*>(state_.data()), bytes.data(), bytes.size());
}

Checksum RunningChecksum::value() const {
  return std::bit_cast<Checksum>(XXH3_128bits_digest(reinterpret_cast<const XXH3_state_t*>(state_.data())));
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  hex.reserve(2 * bytes.size());
  for (const char byte : bytes) {
    hex += digits[static_cast<unsigned char>(byte) / 16];
    hex += digits[static_cast<unsigned char>(byte) % 16];
  }
  return hex;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (::getentropy(bytes.data(), count) != 0) {
    throw_errno("cannot get random bytes");
  }
  return bytes;
}

}  // namespace assay
