// Any bytes, as a bundle's once decompressed: refused without a trace, or else entries that can be exported again.
#include "stores/bundle/bundle_export.hpp"
#include "stores/bundle/staged_bundle.hpp"
#include "support/files.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace assay::test {
namespace {

constexpr std::uint64_t fuzzed_cache_size = 1 << 20;

ByteSource all_at_once(std::string_view bytes) {
  return [bytes]() mutable { return std::exchange(bytes, {}); };
}

void check_round_trip(StagedBundle& staged, CacheStore& store) {
  staged.commit(store);

  std::string again;
  const ExportedBundle exported =
      write_bundle(store, store.heads(), {}, [&](std::string_view bytes) { again += bytes; });
  insist(exported.left_out.empty());
  insist(StagedBundle(decompressed(all_at_once(again)), {}, UINT64_MAX, store.blobs()).entries() == exported.entries);
}

}  // namespace

void fuzz(std::string_view input) {
  static const TemporaryFolder folder;
  static CacheStore store(folder.path(), {fuzzed_cache_size, 2}, StoreAccess::writable);
  const auto count_files = [] { return list_folder(store.folder() + "/blobs").size(); };
  make_folders(store.folder() + "/blobs");

  const std::size_t files_before = count_files();
  std::optional<StagedBundle> staged;
  try {
    staged.emplace(all_at_once(input), BundleTerms(), fuzzed_cache_size, store.blobs());
  } catch (const DecodeError&) {
    insist(count_files() == files_before);
    return;
  }
  check_round_trip(*staged, store);
}

}  // namespace assay::test
