#include "cli/commands.hpp"

namespace assay {
namespace {

Command cache_command() {
  return {
      .name = "cache",
      .summary = "Look after the stores",
      .subcommands = {cache_stats_command(), cache_list_command(), cache_prune_command(), cache_clear_command(),
                      cache_check_command(), cache_export_command(), cache_import_command(), cache_unbind_command()}};
}

}  // namespace

Command root_command() {
  return {
      .name = "assay",
      .summary = "Runs a repository's checks concurrently, and restores what has run before",
      .examples = {"assay init  # write a first assay.yml", "assay run  # run the default jobs",
                   "assay why test  # would it be restored, and if not, why?"},
      .subcommands = {run_command(), verify_command(), why_command(), logs_command(), list_command(), graph_command(),
                      init_command(), cache_command(), bench_command(), receipt_command(), serve_command(),
                      doctor_command(), completions_command(), schema_command(), manual_command(), node_command()}};
}

}  // namespace assay
