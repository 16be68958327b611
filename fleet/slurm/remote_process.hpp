// A job on a node, as the scheduler sees it.
#pragma once

#include <memory>

#include "fleet/slurm/remote_job.hpp"

namespace asio {
class io_context;
}

namespace assay {

/// Returns at once. The process must go before `remote` does.
std::unique_ptr<Process> start_remote_process(asio::io_context& context, RemoteContext& remote, RemoteJob job);

/// One that could not be started.
std::unique_ptr<Process> failed_process(std::string error);

}  // namespace assay
