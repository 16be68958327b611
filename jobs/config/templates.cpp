#include "jobs/config/templates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <unordered_map>

#include "jobs/config/job_reader.hpp"
#include "jobs/job_names.hpp"
#include "jobs/packages/discovery.hpp"

namespace assay {
namespace {

constexpr std::size_t most_package_jobs = 200'000;

/// All that is said about one bare name.
struct JobTemplate {
  std::string_view name;
  Value shared;
  std::unordered_map<std::size_t, Value> overrides;  ///< By package.
};

std::vector<JobTemplate> gather_templates(const Value& section, const std::vector<Package>& packages) {
  std::vector<JobTemplate> templates;
  std::unordered_map<std::string_view, std::size_t> positions;

  for (const Value& entry : section.entries()) {
    check_job_name(entry);
    entry.allow(job_keys);

    const std::string_view name = bare_name(entry.key());
    const auto [position, is_new] = positions.emplace(name, templates.size());
    JobTemplate& gathered = is_new ? templates.emplace_back(JobTemplate{.name = name}) : templates[position->second];

    if (name == entry.key()) {
      gathered.shared = entry;
    } else if (const auto package = find_package(packages, package_name(entry.key()), entry)) {
      gathered.overrides.emplace(*package, entry);
    }
  }
  return templates;
}

/// With no command, no other keys and no package that has the script, the template can only mean a group.
void make_groups_if_meant(std::span<Draft> drafts) {
  if (!std::ranges::all_of(drafts, &Draft::absent)) {
    return;
  }
  for (Draft& draft : drafts) {
    draft.absent = !(draft.definition["needs"] && is_plain_group(draft.definition));
  }
}

void apply_template(const JobTemplate& source, const std::vector<Package>& packages, Manifests& manifests,
                    std::vector<Draft>& drafts) {
  for (std::size_t package = 0; package < packages.size(); ++package) {
    Draft& draft = drafts.emplace_back();
    draft.name = name_in_package(packages[package].name, source.name);
    draft.package = package;

    const auto special = source.overrides.find(package);
    draft.definition = {special == source.overrides.end() ? Value() : special->second, source.shared};
    if (draft.definition.own || draft.definition.inherited) {
      read_job(draft, packages[package].dir, manifests);
    } else {
      draft.absent = true;
    }
  }
  make_groups_if_meant(std::span(drafts).last(packages.size()));
}

void refuse_taken_names(const std::vector<Draft>& drafts, std::size_t root_jobs) {
  const auto of_root = std::span(drafts).first(root_jobs);
  const JobNames names(of_root);

  for (const Draft& draft : std::span(drafts).subspan(root_jobs)) {
    if (const auto taken = names.exactly(draft.name)) {
      drafts[*taken].definition.own.reject_key(fmt::format("{} is the name of a package's job", in_ticks(draft.name)),
                                               "an override for one package goes under `packages.jobs`");
    }
  }
}

}  // namespace

void apply_templates(const Value& templates, const std::vector<Package>& packages, Manifests& manifests,
                     std::vector<Draft>& drafts) {
  const std::vector<JobTemplate> gathered = gather_templates(templates, packages);
  if (gathered.size() * packages.size() > most_package_jobs) {
    templates.reject_key(fmt::format("{} templates in {} packages give more than the limit of {} jobs", gathered.size(),
                                     packages.size(), most_package_jobs));
    return;
  }

  const std::size_t root_jobs = drafts.size();
  drafts.reserve(root_jobs + gathered.size() * packages.size());
  for (const JobTemplate& each : gathered) {
    apply_template(each, packages, manifests, drafts);
  }
  refuse_taken_names(drafts, root_jobs);
}

}  // namespace assay
