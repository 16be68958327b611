// Runs commands on this machine, each under a supervisor.
#pragma once

#include <memory>

#include "sandbox/executor.hpp"

namespace asio {
class io_context;
}

namespace assay {

/// Costs nothing until the first start. It must go before the context does.
std::unique_ptr<Executor> make_local_executor(asio::io_context& context);

}  // namespace assay
