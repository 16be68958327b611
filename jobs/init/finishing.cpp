#include "jobs/init/finishing.hpp"

#include <algorithm>
#include <map>

#include "jobs/job_names.hpp"

namespace assay {
namespace {

void drop_needs_beyond(const std::set<std::string>& known, std::vector<ProposedJob>& jobs,
                       std::set<std::string>& dropped) {
  const auto is_unknown = [&](const std::string& need) { return !known.contains(need); };
  for (ProposedJob& job : jobs) {
    std::ranges::copy_if(job.needs, std::inserter(dropped, dropped.end()), is_unknown);
    std::erase_if(job.needs, is_unknown);
  }
}

}  // namespace

std::set<std::string> drop_unknown_needs(Proposal& proposal, const std::vector<Package>& packages) {
  std::set<std::string> known;
  for (const ProposedJob& job : proposal.templates) {
    const std::string name(bare_name(job.name));
    if (known.insert(name).second) {
      known.insert('^' + name);
      std::ranges::for_each(packages,
                            [&](const Package& package) { known.insert(name_in_package(package.name, name)); });
    }
  }
  for (const ProposedJob& job : proposal.jobs) {
    known.insert(std::string(root_job_prefix) + job.name);
  }

  // A package's script never means the root's by a bare name.
  std::set<std::string> dropped;
  drop_needs_beyond(known, proposal.templates, dropped);
  for (const ProposedJob& job : proposal.jobs) {
    known.insert(job.name);
  }
  drop_needs_beyond(known, proposal.jobs, dropped);
  return dropped;
}

void choose_defaults(Proposal& proposal) {
  std::map<std::string_view, bool> harmless;
  const auto weigh = [&](const ProposedJob& job) {
    bool& verdict = harmless.try_emplace(bare_name(job.name), true).first->second;
    verdict = verdict && job.harmless;
  };

  std::ranges::for_each(proposal.jobs, weigh);
  for (const ProposedJob& job : proposal.templates) {
    if (!package_name(job.name).empty()) {
      weigh(job);
    }
  }

  for (const char* name : {"build", "lint", "typecheck", "type-check", "check-types", "check", "format", "format:check",
                           "check-format", "test", "test:unit"}) {
    if (harmless[name]) {
      proposal.defaults.emplace_back(name);
    }
  }
}

}  // namespace assay
