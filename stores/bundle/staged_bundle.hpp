// A bundle that has been read to its end and found sound, and that waits beside a cache's blobs to be let in.
//
// Its files have random names that no record holds, so the cache cannot see them, and a sweep finds them after a crash.
// Its records wait in a file too. Memory holds one record, and about a hundred bytes for each part.
#pragma once

#include <unordered_map>
#include <vector>

#include "stores/bundle/format.hpp"
#include "stores/bundle/stream.hpp"
#include "stores/cache/cache_store.hpp"

namespace assay {

class StagedBundle {
 public:
  /// `plain` is the bundle once decompressed, and `room` the most bytes that it may hold. Throws a `DecodeError` that
  /// says why it is refused, and then leaves nothing behind.
  StagedBundle(ByteSource plain, const BundleTerms& terms, std::uint64_t room, const BlobStore& blobs);

  [[nodiscard]] std::size_t entries() const { return entries_.size(); }

  [[nodiscard]] bool is_signed() const { return is_signed_; }

  /// Adds its entries to the store whose blobs it waits beside, in one commit for every few megabytes of records.
  void commit(CacheStore& store);

 private:
  class Reader;

  /// Where a record lies in `records_`.
  struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  struct WaitingBlob {
    Digest name;
    Digest description;  ///< Of its layout and checksum, on which all entries that share it must agree.
  };

  /// Removes the files that were never let in.
  struct WaitingFiles {
    explicit WaitingFiles(const BlobStore& blobs) : store(blobs) {}

    WaitingFiles(const WaitingFiles&) = delete;
    WaitingFiles& operator=(const WaitingFiles&) = delete;
    ~WaitingFiles();

    const BlobStore& store;
    std::unordered_map<Digest, WaitingBlob> by_id;  ///< A log's name is its id already.
  };

  [[nodiscard]] std::string load(const Extent& extent) const;
  void put_files_in_place(const Entry& entry);
  void add_to(Ledger& ledger, const Transaction& transaction, const Entry& entry) const;

  WaitingFiles files_;
  Descriptor records_;
  std::unordered_map<Digest, Extent> sections_;
  std::vector<Extent> entries_;
  bool is_signed_ = false;
};

}  // namespace assay
