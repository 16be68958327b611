// Runs commands on this machine, each under a supervisor.
#pragma once

#include <memory>

#include "sandbox/executor.hpp"

namespace asio {
class io_context;
}

namespace assay {

/// Lets this process have as many descriptors as it may. Jobs keep the limit that the caller gave us.
void raise_descriptor_limit();

/// Costs nothing until the first start, and then one descriptor for each running command. It must go before the context
/// does, and waits then until every command has been killed.
std::unique_ptr<Executor> make_local_executor(asio::io_context& context);

}  // namespace assay
