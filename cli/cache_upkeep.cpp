// `assay cache prune`, `clear` and `check`.

#include <memory>

#include "cache/stored.hpp"
#include "cli/commands.hpp"
#include "cli/here.hpp"
#include "report/history_sink.hpp"
#include "stores/cache/upkeep.hpp"
#include "stores/verify/upkeep.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

struct UpkeepFlags {
  bool verify = false;
  unsigned unused_days = 0;
  std::string format = "text";
};

using StoreAction = std::function<Upkeep(CacheStore&, const UpkeepFlags&)>;
using VerifyAction = VerifyUpkeep (*)(const VerifyPlaces&);

void report_upkeep(const Upkeep& upkeep, const UpkeepFlags& flags) {
  if (flags.format == "json") {
    fmt::print("{}", dump_json({{"entries_removed", upkeep.entries_removed},
                                {"bytes_freed", upkeep.bytes_freed},
                                {"stray_files", upkeep.stray_files},
                                {"index_damaged", upkeep.index_damaged}}));
    return;
  }

  if (upkeep.index_damaged) {
    fmt::print("The index was damaged, and has been rebuilt from the records that were sound.\n");
  }
  const std::string strays = upkeep.stray_files > 0 ? " and " + counted(upkeep.stray_files, "stray file") : "";
  fmt::print("Removed {} ({}){}.\n", counted(upkeep.entries_removed, "entry", "entries"),
             format_size(upkeep.bytes_freed), strays);
}

void report_upkeep(const VerifyUpkeep& upkeep, const UpkeepFlags& flags) {
  for (const std::string& note : upkeep.notes) {
    fmt::print(stderr, "{}\n", printable(note));
  }

  if (flags.format == "json") {
    fmt::print("{}", dump_json({{"download_stores_removed", upkeep.download_stores},
                                {"results_removed", upkeep.results},
                                {"leftovers_removed", upkeep.leftovers}}));
  } else {
    fmt::print("Removed {}, {} and {} of earlier runs.\n", counted(upkeep.download_stores, "download store"),
               counted(upkeep.results, "result"), counted(upkeep.leftovers, "leftover"));
  }
}

Command upkeep_command(Command command, const std::shared_ptr<UpkeepFlags>& flags, StoreAction on_store,
                       VerifyAction on_verify) {
  command.options.push_back(
      {"--verify", "The stores of `assay verify`, in place of this workspace's cache", &flags->verify});
  command.options.push_back(format_option(flags->format));

  command.run = [flags, on_store = std::move(on_store), on_verify] {
    if (flags->verify) {
      report_upkeep(on_verify(VerifyPlaces::of_user()), *flags);
    } else {
      report_upkeep(on_store(*open_store(workspace_here(), StoreAccess::writable), *flags), *flags);
    }
    return 0;
  };
  return command;
}

Upkeep prune_by_flags(CacheStore& store, const UpkeepFlags& flags) {
  constexpr unsigned century = 36500;
  const Duration unused_for = std::chrono::days(std::min(flags.unused_days, century));
  return prune_store(store, flags.unused_days > 0 ? std::optional(unused_for) : std::nullopt);
}

/// The history goes too, since it holds logs.
Upkeep clear_with_history(CacheStore& store, const UpkeepFlags& /*flags*/) {
  const Upkeep upkeep = clear_store(store);
  prune_journals(history_folder(store.folder()), {.runs = 0, .bytes = 0}, {});
  return upkeep;
}

}  // namespace

Command cache_prune_command() {
  const auto flags = std::make_shared<UpkeepFlags>();
  Command command{
      .name = "prune",
      .summary = "Evict what is over the limits, and remove what crashes left",
      .examples = {"assay cache prune --unused-days 30"},
      .options = {{"--unused-days", "Also evict results not used for this many days", &flags->unused_days, "N"}}};
  const auto prune_verify = [](const VerifyPlaces& places) { return prune_verify_stores(places); };
  return upkeep_command(std::move(command), flags, prune_by_flags, prune_verify);
}

Command cache_clear_command() {
  Command command{
      .name = "clear", .summary = "Remove every result, log and counter", .examples = {"assay cache clear"}};
  return upkeep_command(std::move(command), std::make_shared<UpkeepFlags>(), clear_with_history, clear_verify_stores);
}

Command cache_check_command() {
  Command command{.name = "check",
                  .summary = "Read all that is stored, and remove what is damaged",
                  .examples = {"assay cache check"}};
  const auto check = [](CacheStore& store, const UpkeepFlags& /*flags*/) { return check_store(store); };
  const auto check_verify = [](const VerifyPlaces& places) { return check_verify_stores(places); };
  return upkeep_command(std::move(command), std::make_shared<UpkeepFlags>(), check, check_verify);
}

}  // namespace assay
