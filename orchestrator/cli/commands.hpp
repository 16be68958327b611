// Each command is defined in the file of its name.
#pragma once

#include "orchestrator/cli/command.hpp"

namespace assay {

[[gnu::weak]] Command run_command();
[[gnu::weak]] Command verify_command();
[[gnu::weak]] Command why_command();
[[gnu::weak]] Command logs_command();
[[gnu::weak]] Command list_command();
[[gnu::weak]] Command graph_command();
[[gnu::weak]] Command init_command();
[[gnu::weak]] Command bench_command();
[[gnu::weak]] Command receipt_command();
[[gnu::weak]] Command serve_command();
[[gnu::weak]] Command doctor_command();
[[gnu::weak]] Command completions_command();
[[gnu::weak]] Command schema_command();
[[gnu::weak]] Command manual_command();
[[gnu::weak]] Command node_command();

[[gnu::weak]] Command cache_stats_command();
[[gnu::weak]] Command cache_list_command();
[[gnu::weak]] Command cache_prune_command();
[[gnu::weak]] Command cache_clear_command();
[[gnu::weak]] Command cache_check_command();
[[gnu::weak]] Command cache_unbind_command();
[[gnu::weak]] Command cache_export_command();
[[gnu::weak]] Command cache_import_command();

}  // namespace assay
