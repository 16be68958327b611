#include "stores/verify/upkeep.hpp"

#include <functional>

#include "stores/verify/daemon_bindings.hpp"
#include "stores/verify/download_store.hpp"
#include "stores/verify/local_key.hpp"
#include "stores/verify/result_store.hpp"
#include "stores/verify/scratch.hpp"
#include "support/file_status.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

using ResultUpkeep = std::function<void(VerifiedResults&, VerifyUpkeep&)>;

VerifyUpkeep maintain_verify_stores(const VerifyPlaces& places, const DownloadLimits& limits, Timestamp now,
                                    const ResultUpkeep& tend_results) {
  VerifyUpkeep upkeep{.leftovers = sweep_scratch_folders(places.temporary)};

  const auto tend = [&](const std::string& root, const std::function<void()>& work) {
    try {
      if (status_of(root).exists()) {
        require_private_folder(root);
        work();
      }
    } catch (const Error& error) {
      upkeep.notes.emplace_back(error.what());
    }
  };

  tend(places.downloads(), [&] { upkeep.download_stores = prune_download_stores(places.downloads(), limits, now); });
  tend(places.results(), [&] {
    VerifiedResults results(places.results(), load_local_key(places.state));
    tend_results(results, upkeep);
  });
  return upkeep;
}

}  // namespace

VerifyUpkeep prune_verify_stores(const VerifyPlaces& places, Timestamp now) {
  return maintain_verify_stores(
      places, {}, now, [&](VerifiedResults& results, VerifyUpkeep& done) { done.results = results.trim(now); });
}

VerifyUpkeep check_verify_stores(const VerifyPlaces& places, Timestamp now) {
  VerifyUpkeep upkeep = maintain_verify_stores(places, {}, now, [&](VerifiedResults& results, VerifyUpkeep& done) {
    if (results.mend()) {
      done.notes.push_back(fmt::format("{} was damaged, and has been rebuilt", printable(places.results())));
    }
    done.results = results.trim(now);
  });

  for (const std::string& path : DaemonBindings(places.daemons()).damaged()) {
    upkeep.notes.push_back(
        fmt::format("{} is damaged; its daemon is refused until `assay cache unbind`", printable(path)));
  }
  return upkeep;
}

VerifyUpkeep clear_verify_stores(const VerifyPlaces& places) {
  return maintain_verify_stores(places, {.count = 0}, timestamp_now(),
                                [](VerifiedResults& results, VerifyUpkeep& done) { done.results = results.clear(); });
}

}  // namespace assay
