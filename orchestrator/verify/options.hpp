// What a verification is asked to do.
#pragma once

#include <string>

namespace assay {

/// The flags of `assay verify`. Empty text is a flag that was not given.
struct VerifyOptions {
  std::string folder;  ///< Where the user stands.
  std::string repository;
  std::string base;
  std::string head = "HEAD";
  std::string mode = "merge";
  std::string profile;
  std::string daemon;
  std::string receipt_file;
  bool download_cache = false;
  bool cold_cache = false;
  bool reuse_results = false;
  bool force_rerun = false;
  bool fail_fast = false;
  bool terminal = false;  ///< Give checks terminals, so that they keep their colours.
  unsigned slots = 1;

  [[nodiscard]] bool wants_download_store() const { return download_cache || cold_cache; }
};

/// Throws `UsageError` for flags that do not go together.
void check_verify_options(const VerifyOptions& options);

}  // namespace assay
