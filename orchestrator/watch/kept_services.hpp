// An executor that keeps the services that the user named, and those that they need, running from one round to the
// next.
//
// A round only borrows such a process: when it tells it to end, it gives it back. Between loans its output is shown
// here.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "orchestrator/run/reported_run.hpp"
#include "sandbox/executor.hpp"

namespace assay {

class KeptService;

class KeptServices final : public Executor {
 public:
  KeptServices(EventLoop& loop, Executor& executor, const ReportOptions& reports);
  KeptServices(const KeptServices&) = delete;
  KeptServices& operator=(const KeptServices&) = delete;
  ~KeptServices() override;

  /// Stops what is `affected` or no longer in the whole `plan`, and says which services the next round must start.
  std::vector<bool> stop_outdated(const Plan& plan, const std::vector<bool>& affected);

  /// Lets the round start the lasting services, and take those that already run for ready.
  void begin_round(Plan& round, SecretMask mask);
  void end_round(const Plan& round, const RunReport& report);

  std::unique_ptr<Process> start(Launch launch) override;

  /// False if a lasting service shares a lock. Only a round can hold that, so the round then never ends by itself.
  [[nodiscard]] bool can_keep() const { return can_keep_; }

  [[nodiscard]] bool any() const { return !kept_.empty(); }

  /// The lasting services that do not run now. The next round starts them.
  [[nodiscard]] std::vector<std::string> stopped() const;

  /// Since the end of the latest round that started one.
  [[nodiscard]] Stopwatch age() const { return age_; }

 private:
  /// Awaits their ends. A further signal kills them.
  void keep_only(const std::set<std::string>& names);

  EventLoop* loop_;
  Executor* executor_;
  const ReportOptions* reports_;
  std::map<std::string, std::shared_ptr<KeptService>> kept_;
  std::set<std::string> lasting_;
  SecretMask mask_;
  bool can_keep_ = true;
  bool started_one_ = false;
  Stopwatch age_;
};

}  // namespace assay
