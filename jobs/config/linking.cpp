#include "jobs/config/linking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

namespace assay {
namespace {

constexpr std::size_t most_needs = 1'000'000;
constexpr JobIndex no_job = std::numeric_limits<JobIndex>::max();

struct NeedEdge {
  JobIndex job = 0;
  Value written;
};

using NeedGraph = std::vector<std::vector<NeedEdge>>;

class NeedResolver {
 public:
  NeedResolver(const std::vector<Draft>& drafts, const std::vector<Package>& packages)
      : drafts_(drafts), packages_(packages), names_(drafts) {}

  [[nodiscard]] std::vector<NeedEdge> needs_of(JobIndex index) const {
    const Draft& draft = drafts_[index];
    std::vector<NeedEdge> edges;

    for (const Value& written : draft.definition["needs"].items()) {
      for (const JobIndex need : resolve(written, index)) {
        edges.push_back({need, written});
      }
    }
    if (draft.absent && draft.package) {
      for (const JobIndex need : in_dependencies(*draft.package, bare_name(draft.name))) {
        edges.push_back({need, {}});
      }
    }
    return edges;
  }

 private:
  [[nodiscard]] std::vector<JobIndex> resolve(const Value& written, JobIndex index) const {
    const auto name = written.text();
    if (!name) {
      return {};
    }
    if (name->starts_with('^')) {
      return resolve_caret(written, drafts_[index]);
    }

    const auto& package = drafts_[index].package;
    const bool is_local = package && bare_name(*name) == *name;
    std::vector<JobIndex> needs = names_.meant_by(is_local ? name_in_package(packages_[*package].name, *name) : *name);
    if (needs.empty() && is_local) {
      needs = names_.meant_by(std::string(root_job_prefix) + *name);
    }

    if (needs.empty()) {
      reject_job_name(written, names_);
      return needs;
    }

    // A name for many jobs means the others, as in `test: {needs: ["test*"]}`.
    const std::string& matrix = drafts_[index].matrix_name;
    const auto is_itself = [&](JobIndex need) {
      return need == index || (!matrix.empty() && drafts_[need].matrix_name == matrix);
    };
    if (!std::ranges::all_of(needs, is_itself) || name->find('*') != std::string::npos) {
      std::erase_if(needs, is_itself);
    }
    return needs;
  }

  [[nodiscard]] std::vector<JobIndex> resolve_caret(const Value& written, const Draft& draft) const {
    const std::string_view name = written.typed().substr(1);
    if (!draft.package) {
      written.reject("`^` means a package's dependencies, and this job is in no package",
                     fmt::format("{} means that job in every package", in_ticks(name)));
      return {};
    }

    // Every package has a draft, if only an absent one, for each name under `packages.jobs`.
    if (names_.defined_as(name_in_package(packages_[*draft.package].name, name)).empty()) {
      reject_job_name(written, names_);
    }
    return in_dependencies(*draft.package, name);
  }

  [[nodiscard]] std::vector<JobIndex> in_dependencies(std::size_t package, std::string_view name) const {
    std::vector<JobIndex> needs;
    for (const std::size_t dependency : packages_[package].dependencies) {
      std::ranges::copy(names_.defined_as(name_in_package(packages_[dependency].name, name)),
                        std::back_inserter(needs));
    }
    return needs;
  }

  std::span<const Draft> drafts_;
  std::span<const Package> packages_;
  JobNames names_;
};

/// The same graph with each need once, and with the needs of an absent job in its place.
NeedGraph bypass_absent_jobs(const NeedGraph& graph, const std::vector<Draft>& drafts) {
  NeedGraph bypassed(graph.size());
  std::vector<JobIndex> seen_from(graph.size(), no_job);

  for (JobIndex job = 0; job < graph.size(); ++job) {
    std::vector<NeedEdge> found = drafts[job].absent ? std::vector<NeedEdge>() : graph[job];
    for (std::size_t next = 0; next < found.size(); ++next) {
      const NeedEdge edge = found[next];
      if (std::exchange(seen_from[edge.job], job) == job) {
        continue;
      }
      if (!drafts[edge.job].absent) {
        bypassed[job].push_back(edge);
        continue;
      }
      for (const NeedEdge& onward : graph[edge.job]) {
        if (onward.job != job) {
          found.push_back({onward.job, edge.written});
        }
      }
    }
  }
  return bypassed;
}

struct NeedVisit {
  JobIndex job = 0;
  std::size_t next_need = 0;
};

void reject_cycle(const std::vector<NeedVisit>& path, const NeedEdge& closing, const std::vector<Draft>& drafts) {
  if (!closing.written.is_worth_a_hint()) {
    return;
  }

  std::string cycle;
  for (auto visit = std::ranges::find(path, closing.job, &NeedVisit::job); visit != path.end(); ++visit) {
    cycle += drafts[visit->job].name + " -> ";
  }
  closing.written.reject(fmt::format("`needs` form a cycle: {}{}", cycle, drafts[closing.job].name),
                         closing.written.typed().starts_with('^')
                             ? "these packages depend on each other; `packages.dependencies` can say otherwise"
                             : "remove one of these needs");
}

/// Depth first, with a stack of its own, since a chain may be as long as the file.
std::vector<JobIndex> order_by_needs(const NeedGraph& graph, const std::vector<Draft>& drafts) {
  enum class Mark : std::uint8_t { fresh, on_path, placed };
  std::vector<Mark> marks(graph.size(), Mark::fresh);
  std::vector<JobIndex> order;
  std::vector<NeedVisit> path;

  const auto enter = [&](JobIndex job) {
    if (marks[job] == Mark::fresh && !drafts[job].absent) {
      marks[job] = Mark::on_path;
      path.push_back({job, 0});
    }
  };

  for (JobIndex start = 0; start < graph.size(); ++start) {
    enter(start);
    while (!path.empty()) {
      NeedVisit& visit = path.back();
      if (visit.next_need == graph[visit.job].size()) {
        marks[visit.job] = Mark::placed;
        order.push_back(visit.job);
        path.pop_back();
      } else if (const NeedEdge& edge = graph[visit.job][visit.next_need++]; marks[edge.job] == Mark::on_path) {
        reject_cycle(path, edge, drafts);
      } else {
        enter(edge.job);
      }
    }
  }
  return order;
}

NeedGraph resolve_needs(const std::vector<Draft>& drafts, const std::vector<Package>& packages) {
  const NeedResolver resolver(drafts, packages);
  NeedGraph graph;
  graph.reserve(drafts.size());
  std::size_t edges = 0;

  for (JobIndex job = 0; job < drafts.size(); ++job) {
    edges += graph.emplace_back(resolver.needs_of(job)).size();
    if (const Value needs = drafts[job].definition["needs"]; needs && edges > most_needs) {
      needs.reject_key(fmt::format("the jobs have more than the limit of {} needs in all", most_needs),
                       "let them need one group, in place of each of its jobs");
      return NeedGraph(drafts.size());
    }
  }
  return bypass_absent_jobs(graph, drafts);
}

}  // namespace

std::vector<Job> link_jobs(std::vector<Draft> drafts, const std::vector<Package>& packages) {
  const NeedGraph graph = resolve_needs(drafts, packages);
  std::vector<JobIndex> positions(drafts.size());
  std::vector<Job> jobs;
  jobs.reserve(drafts.size());

  for (const JobIndex draft : order_by_needs(graph, drafts)) {
    positions[draft] = jobs.size();
    Job& job = jobs.emplace_back(std::move(static_cast<Job&>(drafts[draft])));
    for (const NeedEdge& edge : graph[draft]) {
      job.needs.push_back(positions[edge.job]);
    }
  }
  return jobs;
}

void reject_job_name(const Value& name, const JobNames& names) {
  const std::string_view word = name.typed().substr(name.typed().starts_with('^') ? 1 : 0);
  name.reject(fmt::format("there is no job {}", in_ticks(word)),
              name.is_worth_a_hint() ? suggestion(word, names.spellings()) : "");
}

}  // namespace assay
