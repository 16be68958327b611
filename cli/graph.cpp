// `assay graph`: which job needs which, as text, JSON, DOT or Mermaid.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <memory>
#include <numeric>

#include "cli/commands.hpp"
#include "cli/here.hpp"
#include "jobs/selection.hpp"
#include "support/json.hpp"

namespace assay {
namespace {

struct GraphFlags {
  std::vector<std::string> names;
  std::string format = "text";
};

/// A job's stage is one more than the latest of its needs.
std::vector<std::size_t> graph_stages(const std::vector<Job>& jobs) {
  std::vector<std::size_t> stages;
  for (const Job& job : jobs) {
    std::size_t latest = 0;
    for (const JobIndex need : job.needs) {
      latest = std::max(latest, stages[need]);
    }
    stages.push_back(latest + 1);
  }
  return stages;
}

std::string graph_as_text(const std::vector<Job>& jobs) {
  const std::vector<std::size_t> stages = graph_stages(jobs);
  std::vector<JobIndex> order(jobs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](JobIndex job) { return std::pair(stages[job], job); });

  std::string text;
  std::size_t stage = 0;
  for (const JobIndex job : order) {
    if (stages[job] != stage) {
      stage = stages[job];
      text += fmt::format("stage {}\n", stage);
    }
    text += "  " + jobs[job].name;
    for (const JobIndex need : jobs[job].needs) {
      text += (need == jobs[job].needs.front() ? "  <- " : ", ") + jobs[need].name;
    }
    text += '\n';
  }
  return text;
}

std::string graph_as_json(const std::vector<Job>& jobs) {
  const std::vector<std::size_t> stages = graph_stages(jobs);
  Json nodes = Json::array();
  for (JobIndex job = 0; job < jobs.size(); ++job) {
    Json needs = Json::array();
    for (const JobIndex need : jobs[job].needs) {
      needs.push_back(jobs[need].name);
    }
    nodes.push_back({{"name", jobs[job].name}, {"stage", stages[job]}, {"needs", needs}});
  }
  return dump_json({{"jobs", nodes}});
}

/// Both languages spell a character by its number, as `&#34;` and `#34;`. That keeps any name plain text.
std::string graph_label(std::string_view name, std::string_view escape, std::string_view plain) {
  std::string label;
  for (const char letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_plain = code >= 0x80 || std::isalnum(code) != 0 || plain.find(letter) != std::string_view::npos;
    label += is_plain ? std::string(1, letter) : fmt::format("{}{};", escape, code);
  }
  return label;
}

std::string graph_edges(const std::vector<Job>& jobs, std::string_view arrow) {
  std::string text;
  for (JobIndex job = 0; job < jobs.size(); ++job) {
    for (const JobIndex need : jobs[job].needs) {
      text += fmt::format("  job{} {} job{}\n", need, arrow, job);
    }
  }
  return text;
}

std::string graph_as_dot(const std::vector<Job>& jobs) {
  std::string text = "digraph jobs {\n  rankdir=LR\n  node [shape=box]\n";
  for (JobIndex job = 0; job < jobs.size(); ++job) {
    // Graphviz decodes numbers before it looks for escapes such as `\n`, so a backslash has to be doubled.
    std::string name;
    for (const char letter : jobs[job].name) {
      name.append(letter == '\\' ? 2 : 1, letter);
    }
    text += fmt::format("  job{} [label=\"{}\"]\n", job, graph_label(name, "&#", " -_.:/@#\\"));
  }
  return text + graph_edges(jobs, "->") + "}\n";
}

std::string graph_as_mermaid(const std::vector<Job>& jobs) {
  std::string text = "flowchart LR\n";
  for (JobIndex job = 0; job < jobs.size(); ++job) {
    text += fmt::format("  job{}[\"{}\"]\n", job, graph_label(jobs[job].name, "#", " -./@"));
  }
  return text + graph_edges(jobs, "-->");
}

std::string draw_graph(const std::vector<Job>& jobs, std::string_view format) {
  if (format == "json") {
    return graph_as_json(jobs);
  }
  if (format == "dot") {
    return graph_as_dot(jobs);
  }
  return format == "mermaid" ? graph_as_mermaid(jobs) : graph_as_text(jobs);
}

int print_graph(const GraphFlags& flags) {
  Workspace workspace = workspace_here();
  if (!flags.names.empty()) {
    workspace.jobs = make_plan(workspace, selection_here(workspace, flags.names)).jobs;
  }

  fmt::print("{}", draw_graph(workspace.jobs, flags.format));
  return 0;
}

}  // namespace

Command graph_command() {
  const auto flags = std::make_shared<GraphFlags>();
  return {
      .name = "graph",
      .summary = "Draw which job needs which",
      .examples = {"assay graph test  # test, and all that it needs",
                   "assay graph --format dot | dot -Tsvg > jobs.svg"},
      .options = {{"JOB", "Names or globs; without any, every job", &flags->names},
                  {"--format", "How to draw it", &flags->format, "FORMAT", {"text", "json", "dot", "mermaid"}}},
      .run = [flags] { return print_graph(*flags); },
  };
}

}  // namespace assay
