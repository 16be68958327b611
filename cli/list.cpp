// `assay list`: the workspace's jobs.
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <set>

#include "cli/commands.hpp"
#include "cli/here.hpp"
#include "jobs/job_names.hpp"
#include "jobs/selection.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

struct ListFlags {
  std::vector<std::string> names;
  bool names_only = false;
  std::string format = "text";
};

std::string_view listed_kind(const Job& job) {
  if (job.is_group()) {
    return "group";
  }
  if (job.service) {
    return "service";
  }
  return job.cache ? "cached" : "uncached";
}

std::string listed_command(const Job& job) {
  if (job.takes_script) {
    return job.argv.back();
  }

  std::string command;
  for (const std::string& word : job.argv) {
    command += (command.empty() ? "" : " ") + shell_quote(word);
  }
  return command;
}

std::string listed_summary(const Job& job) {
  std::string summary = job.description.empty() ? listed_command(job) : job.description;
  if (summary.empty()) {
    return counted(job.needs.size(), "job");
  }

  summary.erase(summary.find_last_not_of(" \n") + 1);
  const std::size_t line_end = summary.find('\n');
  return printable(summary.substr(0, line_end)) + (line_end == std::string::npos ? "" : " ...");
}

void print_job_table(const Workspace& workspace, const std::vector<JobIndex>& shown) {
  std::size_t width = 0;
  for (const JobIndex job : shown) {
    width = std::max(width, workspace.jobs[job].name.size());
  }

  for (const JobIndex index : shown) {
    const Job& job = workspace.jobs[index];
    const bool is_default = std::ranges::binary_search(workspace.defaults, index);
    fmt::print("{:{}}  {:7}  {:8}  {}\n", job.name, width, is_default ? "default" : "", listed_kind(job),
               listed_summary(job));
  }
}

/// With the bare names of packages' jobs, which are names to type too.
void print_job_names(const Workspace& workspace, const std::vector<JobIndex>& shown) {
  std::set<std::string_view> names;
  for (const JobIndex job : shown) {
    for (const std::string_view name : names_of(workspace.jobs[job])) {
      names.insert({name, bare_name(name)});
    }
  }
  names.erase("");
  for (const std::string_view name : names) {
    fmt::print("{}\n", name);
  }
}

Json listed_job_json(const Workspace& workspace, JobIndex index) {
  const Job& job = workspace.jobs[index];
  Json needs = Json::array();
  for (const JobIndex need : job.needs) {
    needs.push_back(workspace.jobs[need].name);
  }

  return {{"name", job.name},
          {"description", job.description},
          {"kind", listed_kind(job)},
          {"default", std::ranges::binary_search(workspace.defaults, index)},
          {"dir", job.dir.empty() ? "." : valid_utf8(job.dir)},
          {"command", job.is_group() ? Json() : Json(listed_command(job))},
          {"needs", needs}};
}

Json listing_json(const Workspace& workspace, const std::vector<JobIndex>& shown) {
  Json listing{{"jobs", Json::array()}, {"packages", Json::array()}, {"profiles", Json::array()}};
  for (const JobIndex job : shown) {
    listing["jobs"].push_back(listed_job_json(workspace, job));
  }
  for (const Package& package : workspace.packages) {
    listing["packages"].push_back({{"name", package.name}, {"dir", valid_utf8(package.dir)}});
  }
  for (const auto& [name, profile] : workspace.profiles) {
    listing["profiles"].push_back({{"name", name}, {"executor", profile.executor}});
  }
  return listing;
}

int list_jobs(const ListFlags& flags) {
  const Workspace workspace = workspace_here();

  std::vector<JobIndex> shown(workspace.jobs.size());
  std::iota(shown.begin(), shown.end(), 0);
  if (!flags.names.empty()) {
    shown = select_jobs(workspace, selection_here(workspace, flags.names));
  }
  std::ranges::sort(shown, {}, [&](JobIndex job) -> const std::string& { return workspace.jobs[job].name; });

  if (flags.format == "json") {
    fmt::print("{}", dump_json(listing_json(workspace, shown)));
  } else if (flags.names_only) {
    print_job_names(workspace, shown);
  } else {
    print_job_table(workspace, shown);
  }
  return 0;
}

}  // namespace

Command list_command() {
  const auto flags = std::make_shared<ListFlags>();
  return {
      .name = "list",
      .summary = "List the jobs",
      .examples = {"assay list", "assay list 'web#*'  # one package's jobs"},
      .options = {{"JOB", "Names or globs; without any, every job", &flags->names},
                  {"--names", "Print only the names that `assay run` takes, one a line", &flags->names_only},
                  format_option(flags->format)},
      .run = [flags] { return list_jobs(*flags); },
  };
}

}  // namespace assay
