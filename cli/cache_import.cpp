// `assay cache import`: merges bundles into the workspace's cache.
#include "cache/stored.hpp"
#include "cli/commands.hpp"
#include "cli/here.hpp"
#include "fleet/bundle_terms.hpp"
#include "stores/bundle/bundle_import.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

struct ImportFlags {
  std::vector<std::string> files;
  std::string format = "text";
};

const char* describe_signature(const ImportedBundle& bundle, const BundleTerms& terms) {
  if (terms.key) {
    return "signature checked";
  }
  return bundle.is_signed ? "signature not checked, as ASSAY_CACHE_KEY is not set" : "not signed";
}

int import_cache(const ImportFlags& flags) {
  const Workspace workspace = workspace_here();
  const BundleTerms terms = bundle_terms(workspace);
  const auto store = open_store(workspace, StoreAccess::writable);

  std::size_t entries = 0;
  Json bundles = Json::array();
  for (const ImportedBundle& bundle : import_bundles(*store, flags.files, terms)) {
    fmt::print(stderr, "Imported {} from {} ({}).\n", counted(bundle.entries, "entry", "entries"),
               printable(bundle.path), describe_signature(bundle, terms));
    entries += bundle.entries;
    bundles.push_back({{"file", valid_utf8(bundle.path)}, {"entries", bundle.entries}, {"signed", bundle.is_signed}});
  }

  if (flags.format == "json") {
    fmt::print("{}", dump_json({{"entries", entries}, {"authenticated", terms.key.has_value()}, {"bundles", bundles}}));
  }
  return 0;
}

}  // namespace

Command cache_import_command() {
  const auto flags = std::make_shared<ImportFlags>();
  return {.name = "import",
          .summary = "Merge exported results into the cache; with ASSAY_CACHE_KEY, only those signed with it",
          .examples = {"assay cache import results.bundle", "assay cache import shards/*.bundle  # all, or none"},
          .options = {{"FILE", "The bundles to read, or - for standard input", &flags->files, "FILE", {}, true},
                      format_option(flags->format)},
          .run = [flags] { return import_cache(*flags); }};
}

}  // namespace assay
