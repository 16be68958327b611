#include "orchestrator/verify/run_downloads.hpp"

#include <strings.h>

#include "orchestrator/verify/package_managers.hpp"
#include "support/encoding.hpp"

namespace assay {
namespace {

Digest download_store_key(const Identity& identity) {
  const Fingerprints& prints = identity.fingerprints;
  return sha256(encode(identity.repository, identity.platform, prints.toolchain, prints.dependencies));
}

}  // namespace

RunDownloads::RunDownloads(const VerifyOptions& options, const VerifyPlaces& places, const Identity& identity,
                           const Checkout& checkout, const std::string& scratch) {
  const std::string disposable = scratch + "/downloads";
  store_ = options.cold_cache
               ? disposable_download_store(disposable)
               : open_download_store(places.downloads(), download_store_key(identity), disposable, timestamp_now());

  // Its last holder may have crashed before it could do this.
  keep_only_downloads(store_.folder);
  variables_ = point_managers_at(store_.folder, checkout.entries);
}

RunDownloads::~RunDownloads() {
  keep_only_downloads(store_.folder);
}

Environment RunDownloads::applied_to(Environment variables) const {
  // npm reads its names in any case, so every other spelling has to go.
  for (const auto& ours : variables_) {
    std::erase_if(variables,
                  [&](const auto& theirs) { return ::strcasecmp(theirs.first.c_str(), ours.first.c_str()) == 0; });
    variables.insert(ours);
  }
  return variables;
}

}  // namespace assay
