// `assay cache export`: writes results as a bundle, for another machine to import.
#include <algorithm>
#include <unordered_set>

#include "cache/stored.hpp"
#include "cli/commands.hpp"
#include "cli/here.hpp"
#include "fleet/bundle_terms.hpp"
#include "stores/bundle/bundle_export.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

struct ExportFlags {
  std::string file;
  bool all = false;
  std::string format = "text";
};

std::vector<EntryHead> heads_of_latest_run(CacheStore& store, const std::string& root) {
  std::unordered_set<Digest> used;
  for (const EntryName& name : store.used_by_latest_run(root)) {
    used.insert(name.id);
  }

  std::vector<EntryHead> heads = store.heads();
  std::erase_if(heads, [&](const EntryHead& head) { return !used.contains(head.id); });
  return heads;
}

int export_cache(const ExportFlags& flags) {
  if (flags.file == "-" && flags.format == "json") {
    throw UsageError("the bundle and the JSON cannot both go to standard output");
  }

  const Workspace workspace = workspace_here();
  const BundleTerms terms = bundle_terms(workspace);
  const auto store = open_store(workspace, StoreAccess::read_only);

  const std::vector<EntryHead> wanted = flags.all ? store->heads() : heads_of_latest_run(*store, workspace.root);
  const ExportedBundle exported = export_bundle(*store, wanted, terms, flags.file);

  for (const std::string& reason : exported.left_out) {
    fmt::print(stderr, "Left out a result of {}\n", reason);
  }
  fmt::print(stderr, "Exported {} to {} ({}, {}).\n", counted(exported.entries, "entry", "entries"),
             printable(flags.file), format_size(exported.bytes), terms.key ? "signed" : "not signed");
  if (wanted.empty() && store->totals().entries > 0) {
    fmt::print(stderr, "The latest run here used no entry; --all exports the whole cache.\n");
  }

  if (flags.format == "json") {
    fmt::print("{}", dump_json({{"file", valid_utf8(flags.file)},
                                {"entries", exported.entries},
                                {"bytes", exported.bytes},
                                {"signed", terms.key.has_value()},
                                {"left_out", exported.left_out}}));
  }
  return 0;
}

}  // namespace

Command cache_export_command() {
  const auto flags = std::make_shared<ExportFlags>();
  return {.name = "export",
          .summary = "Write the results that the latest run used as one file, signed if ASSAY_CACHE_KEY is set",
          .examples = {"assay cache export results.bundle", "assay cache export --all results.bundle"},
          .options = {{"FILE", "The bundle to write, or - for standard output", &flags->file, "FILE", {}, true},
                      {"--all", "Export every entry of the cache", &flags->all},
                      format_option(flags->format)},
          .run = [flags] { return export_cache(*flags); }};
}

}  // namespace assay
