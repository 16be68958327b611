// `assay cache stats` and `assay cache list`.

#include <memory>

#include "cache/options.hpp"
#include "cache/stored.hpp"
#include "cli/commands.hpp"
#include "cli/here.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

Json refusals_json(const Counters& counters) {
  Json refusals = Json::object();
  for (std::size_t reason = 0; reason < counters.refusals.size(); ++reason) {
    if (counters.refusals[reason] > 0) {
      refusals[std::string(name_of(static_cast<Refusal>(reason)))] = counters.refusals[reason];
    }
  }
  return refusals;
}

Json stats_document(const Workspace& workspace, const tables::Totals& totals) {
  return {{"entries", totals.entries},
          {"bytes", totals.bytes},
          {"hits", totals.counters.hits},
          {"misses", totals.counters.misses},
          {"saved_ms", to_milliseconds(totals.counters.saved)},
          {"max_size", workspace.cache.max_size},
          {"max_entries", workspace.cache.max_entries},
          {"dir", valid_utf8(cache_folder(workspace))},
          {"not_stored", refusals_json(totals.counters)}};
}

void print_stats(const Workspace& workspace, const tables::Totals& totals) {
  const Counters& counters = totals.counters;
  const std::uint64_t look_ups = counters.hits + counters.misses;

  fmt::print("Folder      {}\n", printable(cache_folder(workspace)));
  fmt::print("Entries     {} (at most {} for each job)\n", totals.entries, workspace.cache.max_entries);
  fmt::print("Size        {} of {}\n", format_size(totals.bytes), format_size(workspace.cache.max_size));
  fmt::print("Hits        {}{}\n", counters.hits,
             look_ups > 0 ? fmt::format(" ({}%)", 100 * counters.hits / look_ups) : "");
  fmt::print("Misses      {}\n", counters.misses);
  fmt::print("Time saved  {}\n", format_duration(counters.saved));

  const Json refusals = refusals_json(counters);
  for (const auto& refusal : refusals.items()) {
    fmt::print("Not stored  {} ({})\n", refusal.value().get<std::uint64_t>(), refusal.key());
  }
}

int show_stats(const std::string& format) {
  const Workspace workspace = workspace_here();
  const tables::Totals totals = open_store(workspace, StoreAccess::read_only)->totals();

  if (format == "json") {
    fmt::print("{}", dump_json(stats_document(workspace, totals)));
  } else {
    print_stats(workspace, totals);
  }
  return 0;
}

Json entries_document(const std::vector<EntryHead>& heads) {
  Json entries = Json::array();
  for (const EntryHead& head : heads) {
    entries.push_back({{"key", head.id.hex()},
                       {"label", valid_utf8(head.job)},
                       {"created_at", format_timestamp(head.created_at)},
                       {"last_hit_at", head.last_hit_at ? Json(format_timestamp(*head.last_hit_at)) : Json()},
                       {"exit_code", 0},  // Only a pass is ever stored.
                       {"size_bytes", head.size}});
  }
  return {{"entries", std::move(entries)}};
}

void print_entries(const std::vector<EntryHead>& heads) {
  const auto print_row = [](const auto&... cells) { fmt::print("{:<12}  {:<16}  {:<16}  {:>9}  {}\n", cells...); };
  const auto to_the_minute = [](Timestamp time) { return format_timestamp(time).substr(0, 16).replace(10, 1, " "); };

  print_row("KEY", "CREATED (UTC)", "LAST HIT", "SIZE", "JOB");
  for (const EntryHead& head : heads) {
    print_row(head.id.hex().substr(0, 12), to_the_minute(head.created_at),
              head.last_hit_at ? to_the_minute(*head.last_hit_at) : "never", format_size(head.size),
              printable(head.job));
  }
}

int show_entries(const std::string& format) {
  const std::vector<EntryHead> heads = open_store(workspace_here(), StoreAccess::read_only)->heads();

  if (format == "json") {
    fmt::print("{}", dump_json(entries_document(heads)));
  } else if (heads.empty()) {
    fmt::print("The cache is empty.\n");
  } else {
    print_entries(heads);
  }
  return 0;
}

}  // namespace

Command cache_stats_command() {
  const auto format = std::make_shared<std::string>("text");
  return {.name = "stats",
          .summary = "Show the cache's size, hits and misses",
          .examples = {"assay cache stats --format json"},
          .options = {format_option(*format)},
          .run = [format] { return show_stats(*format); }};
}

Command cache_list_command() {
  const auto format = std::make_shared<std::string>("text");
  return {.name = "list",
          .summary = "List the stored results, most recently used first",
          .examples = {"assay cache list"},
          .options = {format_option(*format)},
          .run = [format] { return show_entries(*format); }};
}

}  // namespace assay
