// Keeps a lease from ending before the processes that rely on it.
#pragma once

#include <memory>

namespace assay {

class Executor;

/// `inner`, with the descriptor `lease` held for each command until its last process has gone, even if Assay dies.
std::shared_ptr<Executor> with_lease_held(std::shared_ptr<Executor> inner, int lease);

}  // namespace assay
