#include "jobs/init/proposal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "jobs/job_names.hpp"
#include "support/file_status.hpp"
#include "support/json.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::string_view proposal_heading =
    "# `assay run` runs the default jobs, and `assay list` shows them all.\n"
    "# A job with `cache` is restored while nothing that it read has changed.\n";

/// Prettier breaks a longer line.
constexpr std::size_t longest_line = 80;

constexpr std::string_view example_jobs =
    "jobs:\n"
    "  # test:\n"
    "  #   run: make test\n"
    "  #   cache: true\n";

std::string as_yaml(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-./ &=").find(static_cast<char>(letter)) != std::string::npos;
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

std::string yaml_line(std::string_view indent, std::string_view key, const std::string& text) {
  return fmt::format("{}{}: {}\n", indent, key, as_yaml(text));
}

std::string yaml_line(std::string_view indent, std::string_view key, const std::vector<std::string>& texts) {
  std::string in_line;
  std::string in_block;
  for (const std::string& text : texts) {
    in_line += (in_line.empty() ? "" : ", ") + as_yaml(text);
    in_block += fmt::format("{}  - {}\n", indent, as_yaml(text));
  }

  const std::string line = fmt::format("{}{}: [{}]", indent, key, in_line);
  return line.size() <= longest_line ? line + '\n' : fmt::format("{}{}:\n{}", indent, key, in_block);
}

std::string line_unless_empty(std::string_view indent, std::string_view key, const auto& value) {
  return value.empty() ? "" : yaml_line(indent, key, value);
}

std::string render_cache(const ProposedJob& job, const std::string& indent) {
  const std::string deeper = indent + "  ";
  const std::string rules =
      line_unless_empty(deeper, "inputs", job.inputs) + line_unless_empty(deeper, "ignore", job.ignore) +
      line_unless_empty(deeper, "env", job.env) + line_unless_empty(deeper, "pass_env", job.pass_env);
  return job.cached && !rules.empty() ? indent + "cache:\n" + rules : fmt::format("{}cache: {}\n", indent, job.cached);
}

std::array<std::string, 6> render_keys(const ProposedJob& job, const std::string& indent) {
  return {line_unless_empty(indent, "run", job.run),
          line_unless_empty(indent, "script", job.script),
          yaml_line(indent, "needs", job.needs),
          render_cache(job, indent),
          fmt::format("{}service: {}\n", indent, job.service),
          yaml_line(indent, "problems", job.problems)};
}

/// `inherited` is null unless the job overrides a template. A comment stands only at the first job that has it.
std::string render_job(const ProposedJob& job, const ProposedJob* inherited, const std::string& indent,
                       std::set<std::string>& said) {
  const auto keys = render_keys(job, indent + "  ");
  const auto implied = render_keys(inherited == nullptr ? ProposedJob() : *inherited, indent + "  ");

  std::string body;
  for (std::size_t key = 0; key < keys.size(); ++key) {
    body += keys.at(key) == implied.at(key) ? "" : keys.at(key);
  }
  if (body.empty() && inherited != nullptr) {
    return {};
  }
  const bool is_new = !job.comment.empty() && said.insert(job.comment).second;
  return fmt::format("{}{}{}:{}\n{}", is_new ? fmt::format("{}# {}\n", indent, job.comment) : "", indent,
                     as_yaml(job.name), body.empty() ? " {}" : "", body);
}

std::string render_templates(const std::vector<ProposedJob>& templates, std::set<std::string>& said) {
  std::string text =
      "packages:\n"
      "  from: workspaces\n"
      "  # Each runs a package's script of that name.\n"
      "  # ^build is `build` in the packages that it depends on.\n"
      "  jobs:\n";

  const ProposedJob* shared = nullptr;
  for (const ProposedJob& job : templates) {
    if (package_name(job.name).empty()) {
      shared = &job;
    }
    const bool overrides = shared != nullptr && shared != &job && shared->name == bare_name(job.name);
    text += render_job(job, overrides ? shared : nullptr, "    ", said);
  }
  return text;
}

}  // namespace

void Proposal::note(std::string text) {
  if (std::ranges::find(notes, text) == notes.end()) {
    notes.push_back(std::move(text));
  }
}

void Proposal::note(std::string_view before, std::string_view name, std::string_view after) {
  const auto is_alike = [&](const std::string& text) { return text.starts_with(before) && text.ends_with(after); };
  const std::string quoted = fmt::format("`{}`", name);
  if (const auto alike = std::ranges::find_if(notes, is_alike); alike == notes.end()) {
    notes.push_back(fmt::format("{}{}{}", before, quoted, after));
  } else if (alike->find(quoted) == std::string::npos) {
    alike->insert(alike->size() - after.size(), ", " + quoted);
  }
}

Proposal propose_configuration(const std::string& root) {
  Proposal proposal;
  propose_scripts(root, proposal);
  propose_toolchains(root, proposal);

  for (const std::string_view unread : {"nx.json", "lerna.json", "justfile", "Taskfile.yml"}) {
    if (status_of(join_path(root, unread)).exists()) {
      proposal.note(fmt::format("{} was not read; add its tasks by hand", unread));
    }
  }

  if (proposal.jobs.empty() && proposal.templates.empty()) {
    proposal.note(
        "no job was found: this folder has no package.json with scripts, CMakeLists.txt, Cargo.toml, go.mod, pom.xml "
        "or Gradle build, no Python project with tests, ruff or mypy, and no Makefile that builds or checks");
  }
  return proposal;
}

std::string render_proposal(const Proposal& proposal) {
  std::string text(proposal_heading);
  if (proposal.jobs.empty() && proposal.templates.empty()) {
    return text + '\n' + std::string(example_jobs);
  }

  // Even an empty list is written: without one, a bare `assay run` would deploy and publish.
  text += '\n' + yaml_line("", "default", proposal.defaults);
  std::set<std::string> said;
  text += proposal.jobs.empty() ? "" : "\njobs:\n";
  for (const ProposedJob& job : proposal.jobs) {
    text += render_job(job, nullptr, "  ", said);
  }
  return text + (proposal.templates.empty() ? "" : '\n' + render_templates(proposal.templates, said));
}

}  // namespace assay
