#include "orchestrator/select/narrowing.hpp"

#include <algorithm>

#include "jobs/selection.hpp"

namespace assay {

void narrow_plan(Plan& plan, const std::vector<bool>& wanted) {
  std::vector<Role> kept(plan.jobs.size(), Role::left_out);
  for (JobIndex job = 0; job < plan.jobs.size(); ++job) {
    if (wanted[job] && !plan.jobs[job].is_group()) {
      kept[job] = plan.roles[job];
    }
  }
  mark_needs(plan.jobs, kept);

  const auto runs = [&](JobIndex job) { return plan.roles[job] != Role::left_out; };
  for (JobIndex index = 0; index < plan.jobs.size(); ++index) {
    const Job& job = plan.jobs[index];
    if (kept[index] == Role::left_out && !(job.is_group() && std::ranges::all_of(job.needs, runs))) {
      plan.roles[index] = Role::left_out;
    }
  }
}

}  // namespace assay
