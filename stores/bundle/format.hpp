// A bundle: entries of a cache as one file. Inside its zstd stream (see stream.hpp) it is
//
//     "assay bundle 2\n"
//     for each entry, least recently used first:
//       a `section` record for each of its sections that has not come before
//       an `entry` record
//       the bare bytes of each of its blobs that has not come before, then those of its log's file if it has one
//     a `seal` record
//
// The seal covers every record and log. It need not cover the blobs, since the entries hold the SHA-256 of all their
// bytes, and so each byte is hashed once. Sections and entries are the cache's own records: a change to those needs a
// new version here.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/digest.hpp"
#include "support/encoding.hpp"

namespace assay {

inline constexpr std::string_view bundle_magic = "assay bundle 2\n";

/// The same, but no entry has details.
inline constexpr std::string_view first_bundle_magic = "assay bundle 1\n";

enum class BundleRecord : std::uint8_t { section = 1, entry, seal };

inline constexpr std::size_t largest_bundle_record = 64'000'000;

/// Entries, sections and blobs together. A reader remembers about a hundred bytes of each.
inline constexpr std::size_t most_bundle_parts = 1'000'000;

struct BundleSeal {
  Digest contents;
  std::optional<Digest> signature;

  static auto fields(auto& self, auto visit) { return visit(self.contents, self.signature); }
};

/// The hash of what a seal covers.
class SealedContents {
 public:
  explicit SealedContents(std::string_view magic = bundle_magic) { hash_.add(magic); }

  void add_record(BundleRecord kind, std::string_view body) { hash_.add(encode(kind, body.size())).add(body); }

  void add_log_bytes(std::string_view bytes) { hash_.add(bytes); }

  BundleSeal seal(const std::optional<std::string>& key) {
    const Digest contents = hash_.finish();
    return {contents, key ? std::optional(hmac_sha256(*key, contents.view())) : std::nullopt};
  }

 private:
  Sha256 hash_;
};

/// Whom a bundle is for.
struct BundleTerms {
  std::optional<std::string> key;
  std::string cache_in_workspace;  ///< The cache's folder from the root, if it lies there. No output may enter it.
};

}  // namespace assay
