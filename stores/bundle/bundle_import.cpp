#include "stores/bundle/bundle_import.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <list>

#include "stores/bundle/read_ahead.hpp"
#include "stores/bundle/staged_bundle.hpp"

namespace assay {
namespace {

/// A pipe may stall, and a refusal should not have to wait for it.
ByteSource plain_bytes_of(int file) {
  const ByteSource plain = decompressed(bytes_from(file));
  return status_of("", file).kind == FileKind::file ? read_ahead(plain) : plain;
}

}  // namespace

std::vector<ImportedBundle> import_bundles(CacheStore& store, const std::vector<std::string>& paths,
                                           const BundleTerms& terms) {
  std::list<StagedBundle> staged;
  std::vector<ImportedBundle> imported;

  for (const std::string& path : paths) {
    try {
      const Descriptor file = path == "-" ? Descriptor() : Descriptor::open(path, O_RDONLY);
      const StagedBundle& bundle = staged.emplace_back(plain_bytes_of(file ? file.get() : STDIN_FILENO), terms,
                                                       store.limits().max_size, store.blobs());
      imported.push_back({path, bundle.entries(), bundle.is_signed()});
    } catch (const Error& error) {
      throw Error("{} is refused, so nothing was imported: {}", path, error.what());
    }
  }

  for (StagedBundle& bundle : staged) {
    bundle.commit(store);
  }
  return imported;
}

}  // namespace assay
