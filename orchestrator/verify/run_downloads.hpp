// The download store of one verification.
#pragma once

#include <string>

#include "orchestrator/verify/options.hpp"
#include "orchestrator/verify/receipt.hpp"
#include "sandbox/checkout/checkout.hpp"
#include "stores/verify/places.hpp"

namespace assay {

class RunDownloads {
 public:
  /// Opens the store that a cache flag asks for. A disposable one lies in `scratch`, and goes with it.
  RunDownloads(const VerifyOptions& options, const VerifyPlaces& places, const Identity& identity,
               const Checkout& checkout, const std::string& scratch);
  RunDownloads(const RunDownloads&) = delete;
  RunDownloads& operator=(const RunDownloads&) = delete;

  /// Leaves only downloads in the store, and frees it.
  ~RunDownloads();

  [[nodiscard]] const DownloadStore& store() const { return store_; }

  /// A check's variables, with those that lead to the store on top.
  [[nodiscard]] Environment applied_to(Environment variables) const;

 private:
  DownloadStore store_;
  Environment variables_;
};

}  // namespace assay
