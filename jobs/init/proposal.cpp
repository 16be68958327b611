#include "jobs/init/proposal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "jobs/job_names.hpp"
#include "support/file_status.hpp"
#include "support/json.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::string_view proposal_heading =
    "# `assay run` runs the default jobs, and `assay list` shows them all.\n"
    "# A job with `cache` is restored while nothing that it read has changed. Its files are observed, but it gets "
    "only\n"
    "# the variables that `cache.env` and `cache.pass_env` name, and a few basic ones.\n";

constexpr std::string_view example_jobs =
    "jobs:\n"
    "  # test:\n"
    "  #   run: make test\n"
    "  #   cache: true\n";

std::string as_yaml(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-./ ").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0 && !text.ends_with(' ') &&
      std::ranges::all_of(text, is_plain)) {
    return text;
  }

  // A JSON string is a YAML string too.
  std::string quoted = dump_json(text);
  quoted.pop_back();
  return quoted;
}

std::string as_yaml(const std::vector<std::string>& texts) {
  std::string items;
  for (const std::string& text : texts) {
    items += (items.empty() ? "" : ", ") + as_yaml(text);
  }
  return '[' + items + ']';
}

/// `key: value` and its line end, or nothing for an empty value.
std::string yaml_line(std::string_view indent, std::string_view key, const auto& value) {
  return value.empty() ? "" : fmt::format("{}{}: {}\n", indent, key, as_yaml(value));
}

std::string render_cache(const ProposedJob& job, const std::string& indent) {
  const std::string deeper = indent + "  ";
  const std::string rules = yaml_line(deeper, "inputs", job.inputs) + yaml_line(deeper, "ignore", job.ignore) +
                            yaml_line(deeper, "env", job.env) + yaml_line(deeper, "pass_env", job.pass_env);
  return job.cached && !rules.empty() ? indent + "cache:\n" + rules : fmt::format("{}cache: {}\n", indent, job.cached);
}

std::array<std::string, 6> render_keys(const ProposedJob& job, const std::string& indent) {
  return {yaml_line(indent, "run", job.run),
          yaml_line(indent, "script", job.script),
          fmt::format("{}needs: {}\n", indent, as_yaml(job.needs)),
          render_cache(job, indent),
          fmt::format("{}service: {}\n", indent, job.service),
          fmt::format("{}problems: {}\n", indent, as_yaml(job.problems))};
}

/// `inherited` is null unless the job overrides a template.
std::string render_job(const ProposedJob& job, const ProposedJob* inherited, const std::string& indent) {
  const auto keys = render_keys(job, indent + "  ");
  const auto implied = render_keys(inherited == nullptr ? ProposedJob() : *inherited, indent + "  ");

  std::string body;
  for (std::size_t key = 0; key < keys.size(); ++key) {
    body += keys.at(key) == implied.at(key) ? "" : keys.at(key);
  }
  if (body.empty() && inherited != nullptr) {
    return {};
  }
  return fmt::format("{}{}:{}{}{}\n{}", indent, as_yaml(job.name), body.empty() ? " {}" : "",
                     job.comment.empty() ? "" : "  # ", job.comment, body);
}

std::string render_templates(const std::vector<ProposedJob>& templates) {
  std::string text =
      "packages:\n"
      "  from: workspaces\n"
      "  jobs:  # each runs a package's script of that name; ^build is `build` in the packages that it depends on\n";

  const ProposedJob* shared = nullptr;
  for (const ProposedJob& job : templates) {
    if (package_name(job.name).empty()) {
      shared = &job;
    }
    const bool overrides = shared != nullptr && shared != &job && shared->name == bare_name(job.name);
    text += render_job(job, overrides ? shared : nullptr, "    ");
  }
  return text;
}

}  // namespace

void Proposal::note(std::string text) {
  if (std::ranges::find(notes, text) == notes.end()) {
    notes.push_back(std::move(text));
  }
}

Proposal propose_configuration(const std::string& root) {
  Proposal proposal;
  propose_scripts(root, proposal);
  propose_toolchains(root, proposal);

  for (const std::string_view unread : {"nx.json", "lerna.json", "Makefile", "justfile", "Taskfile.yml"}) {
    if (status_of(join_path(root, unread)).exists()) {
      proposal.note(fmt::format("{} was not read; add its tasks by hand", unread));
    }
  }
  return proposal;
}

std::string render_proposal(const Proposal& proposal) {
  std::string text(proposal_heading);
  if (proposal.jobs.empty() && proposal.templates.empty()) {
    return text + '\n' + std::string(example_jobs);
  }

  // Even an empty list is written: without one, a bare `assay run` would deploy and publish.
  text += fmt::format("\ndefault: {}\n", as_yaml(proposal.defaults));
  text += proposal.jobs.empty() ? "" : "\njobs:\n";
  for (const ProposedJob& job : proposal.jobs) {
    text += render_job(job, nullptr, "  ");
  }
  return text + (proposal.templates.empty() ? "" : '\n' + render_templates(proposal.templates));
}

}  // namespace assay
