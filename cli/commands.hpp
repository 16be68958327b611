// The commands. Each is defined in this folder, most in the file of its name.
#pragma once

#include "cli/command.hpp"

namespace assay {

Command run_command();
Command verify_command();
Command why_command();
Command logs_command();
Command list_command();
Command graph_command();
Command init_command();
Command bench_command();
Command receipt_command();
Command serve_command();
Command doctor_command();
Command completions_command();
Command schema_command();
Command manual_command();
Command node_command();

Command cache_stats_command();
Command cache_list_command();
Command cache_prune_command();
Command cache_clear_command();
Command cache_check_command();
Command cache_unbind_command();
Command cache_export_command();
Command cache_import_command();

}  // namespace assay
