#include "orchestrator/watch/kept_services.hpp"

#include <algorithm>
#include <utility>

#include "orchestrator/watch/kept_service.hpp"

namespace assay {
namespace {

/// The services that run until Ctrl-C, because they are named or a named one needs them, and the groups in between.
std::vector<bool> lasting_jobs(const Plan& plan) {
  std::vector<bool> lasting(plan.jobs.size());
  for (JobIndex job = plan.jobs.size(); job-- > 0;) {
    lasting[job] = lasting[job] || (plan.jobs[job].service && plan.roles[job] == Role::requested);
    for (const JobIndex need : plan.jobs[job].needs) {
      lasting[need] = lasting[need] || (lasting[job] && (plan.jobs[need].service || plan.jobs[need].is_group()));
    }
  }
  return lasting;
}

bool shares_a_lock(const Plan& plan, const Job& service) {
  return !service.locks.empty() && std::ranges::any_of(plan.jobs, [&](const Job& other) {
    return &other != &service && std::ranges::find_first_of(other.locks, service.locks) != other.locks.end();
  });
}

}  // namespace

KeptServices::KeptServices(EventLoop& loop, Executor& executor, const ReportOptions& reports)
    : loop_(&loop), executor_(&executor), reports_(&reports) {}

// NOLINTNEXTLINE(bugprone-exception-escape): no handler of the loop throws.
KeptServices::~KeptServices() {
  keep_only({});
}

std::vector<bool> KeptServices::stop_outdated(const Plan& plan, const std::vector<bool>& affected) {
  const std::vector<bool> lasting = lasting_jobs(plan);
  std::vector<bool> to_start(plan.jobs.size());
  std::set<std::string> current;
  lasting_.clear();
  can_keep_ = true;

  for (JobIndex index = 0; index < plan.jobs.size(); ++index) {
    const Job& job = plan.jobs[index];
    to_start[index] =
        lasting[index] && std::ranges::any_of(job.needs, [&](JobIndex need) -> bool { return to_start[need]; });
    if (!lasting[index] || !job.service) {
      continue;
    }

    lasting_.insert(job.name);
    can_keep_ = can_keep_ && !shares_a_lock(plan, job);
    const auto kept = kept_.find(job.name);
    to_start[index] = to_start[index] || affected[index] || kept == kept_.end() || !kept->second->is_up();
    if (!to_start[index]) {
      current.insert(job.name);
    }
  }

  keep_only(current);
  return to_start;
}

void KeptServices::begin_round(Plan& round, SecretMask mask) {
  mask_ = std::move(mask);

  for (JobIndex index = 0; index < round.jobs.size(); ++index) {
    Job& job = round.jobs[index];
    if (round.roles[index] != Role::left_out && lasting_.contains(job.name)) {
      round.roles[index] = Role::requested;
    }
    if (job.service && kept_.contains(job.name) && !std::holds_alternative<ReadyCommand>(job.service->ready)) {
      job.service->ready = std::monostate();
    }
  }

  for (const auto& [name, service] : kept_) {
    service->hold_output();
  }
}

void KeptServices::end_round(const Plan& round, const RunReport& report) {
  std::set<std::string> sound;
  for (JobIndex job = 0; job < round.jobs.size(); ++job) {
    const JobState state = report.results[job].state;
    if (state == JobState::passed || state == JobState::cancelled || state == JobState::not_selected) {
      sound.insert(round.jobs[job].name);
    }
  }

  for (const auto& [name, service] : kept_) {
    service->release_output();
  }
  keep_only(sound);
  if (std::exchange(started_one_, false)) {
    age_ = {};
  }
}

std::unique_ptr<Process> KeptServices::start(Launch launch) {
  const Job& job = *launch.job;
  const auto kept = kept_.find(job.name);

  // What is started for a service that is already lent is its probe.
  if (!can_keep_ || !lasting_.contains(job.name) || launch.argv != job.argv ||
      (kept != kept_.end() && kept->second->is_lent())) {
    return executor_->start(std::move(launch));
  }
  if (kept != kept_.end()) {
    return kept->second->share_process();
  }

  const auto service = std::make_shared<KeptService>(loop_->context(), job, *reports_, mask_);
  service->hold_output();
  service->start(*executor_, std::move(launch));
  kept_.emplace(job.name, service);
  started_one_ = true;
  return service->share_process();
}

std::vector<std::string> KeptServices::stopped() const {
  std::vector<std::string> names;
  std::ranges::copy_if(lasting_, std::back_inserter(names), [this](const std::string& name) {
    return !kept_.contains(name) || kept_.at(name)->has_ended();
  });
  return names;
}

void KeptServices::keep_only(const std::set<std::string>& names) {
  std::vector<std::shared_ptr<KeptService>> ending;
  for (const auto& [name, service] : kept_) {
    if (!names.contains(name)) {
      service->terminate();
      ending.push_back(service);
    }
  }
  std::erase_if(kept_, [&](const auto& entry) { return !names.contains(entry.first); });

  const auto on_signal = [&](unsigned count) {
    if (count > 1) {
      std::ranges::for_each(ending, &KeptService::kill);
    }
  };
  loop_->run_until([&] { return std::ranges::all_of(ending, &KeptService::has_ended); }, on_signal);
}

}  // namespace assay
