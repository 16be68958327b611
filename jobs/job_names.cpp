#include "jobs/job_names.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "support/text.hpp"

namespace assay {

std::array<std::string_view, 2> names_of(const Job& job) {
  return {job.name, job.matrix_name};
}

std::string_view bare_name(std::string_view name) {
  return name.substr(name.find('#') + 1);
}

std::string_view package_name(std::string_view name) {
  const std::size_t mark = name.find('#');
  return name.substr(0, mark == std::string_view::npos ? 0 : mark);
}

std::string name_in_package(std::string_view package, std::string_view name) {
  return std::string(package).append("#").append(name);
}

bool is_valid_job_name(std::string_view name) {
  const bool is_reserved = name.starts_with('-') || name.starts_with('^') || name.starts_with('#') ||
                           name.starts_with(root_job_prefix) || name.find('*') != std::string_view::npos;
  return !bare_name(name).empty() && !is_reserved && name.size() <= 200 && printable(name) == name;
}

void JobNames::add(const Job& job) {
  const JobIndex index = jobs_.size();
  jobs_.push_back(&job);
  positions_.emplace(job.name, index);
  by_package_[package_name(job.name)].push_back(index);
  if (!job.matrix_name.empty()) {
    combinations_[job.matrix_name].push_back(index);
  }

  for (const std::string_view name : names_of(job)) {
    if (bare_name(name) != name) {
      in_packages_[bare_name(name)].push_back(index);
    }
  }
}

std::optional<JobIndex> JobNames::exactly(std::string_view name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<JobIndex> JobNames::defined_as(std::string_view name) const {
  if (const auto job = exactly(name)) {
    return {*job};
  }
  const auto found = combinations_.find(name);
  return found == combinations_.end() ? std::vector<JobIndex>() : found->second;
}

std::vector<JobIndex> JobNames::matching(std::string_view pattern, bool root_only) const {
  // A template's pattern is asked about once for each package, so it must not be tried on the jobs of them all.
  std::vector<JobIndex> jobs;
  if (!root_only && pattern.find('*') < pattern.find('#')) {
    jobs.resize(jobs_.size());
    std::iota(jobs.begin(), jobs.end(), 0);
  } else if (const auto found = by_package_.find(root_only ? "" : package_name(pattern)); found != by_package_.end()) {
    jobs = found->second;
  }

  const auto matches = [&](std::string_view name) {
    return !name.empty() && (name_matches(pattern, name) || name_matches(pattern, bare_name(name)));
  };
  std::erase_if(jobs, [&](JobIndex job) { return std::ranges::none_of(names_of(*jobs_[job]), matches); });
  return jobs;
}

std::vector<JobIndex> JobNames::meant_by(std::string_view name) const {
  const bool root_only = name.starts_with(root_job_prefix);
  name.remove_prefix(root_only ? root_job_prefix.size() : 0);
  if (name.find('*') != std::string_view::npos) {
    return matching(name, root_only);
  }

  std::vector<JobIndex> meant;
  if (const auto found = in_packages_.find(name); !root_only && found != in_packages_.end()) {
    meant = found->second;
  }
  for (const JobIndex job : defined_as(name)) {
    meant.insert(std::ranges::upper_bound(meant, job), job);
  }
  return meant;
}

std::vector<std::string> JobNames::spellings() const {
  std::set<std::string_view> spellings;
  for (const Job* job : jobs_) {
    for (const std::string_view name : names_of(*job)) {
      spellings.insert({name, bare_name(name)});
    }
  }
  spellings.erase("");
  return {spellings.begin(), spellings.end()};
}

}  // namespace assay
