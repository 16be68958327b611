#include "sandbox/executors/held_lease.hpp"

#include "sandbox/executor.hpp"

namespace assay {
namespace {

class LeaseHoldingExecutor : public Executor {
 public:
  LeaseHoldingExecutor(std::shared_ptr<Executor> inner, int lease) : inner_(std::move(inner)), lease_(lease) {}

  std::unique_ptr<Process> start(Launch launch) override {
    launch.leases.push_back(lease_);
    return inner_->start(std::move(launch));
  }

 private:
  std::shared_ptr<Executor> inner_;
  int lease_;
};

}  // namespace

std::shared_ptr<Executor> with_lease_held(std::shared_ptr<Executor> inner, int lease) {
  return std::make_shared<LeaseHoldingExecutor>(std::move(inner), lease);
}

}  // namespace assay
