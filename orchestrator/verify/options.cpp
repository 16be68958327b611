#include "orchestrator/verify/options.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace assay {

void check_verify_options(const VerifyOptions& options) {
  if (options.force_rerun && !options.reuse_results) {
    throw UsageError("--force-rerun needs --reuse-results");
  }

  for (const auto& [given, flag] :
       {std::pair(options.download_cache, "--download-cache"), std::pair(options.cold_cache, "--cold-cache"),
        std::pair(options.reuse_results, "--reuse-results"), std::pair(!options.daemon.empty(), "--daemon")}) {
    if (given && options.profile.empty()) {
      throw UsageError("{} needs --profile", flag);
    }
  }

  // The value is not repeated, because an address may hold a token.
  const std::string& name = options.repository;
  const bool is_plain = name.find_first_of(":@ ") == std::string::npos && printable(name) == name;
  if (!name.empty() && (!is_plain || split(name, '/').size() < 2)) {
    throw UsageError("--repository takes OWNER/NAME");
  }
}

}  // namespace assay
