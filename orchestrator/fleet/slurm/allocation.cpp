#include "orchestrator/fleet/slurm/allocation.hpp"

#include <charconv>
#include <csignal>
#include <cstdlib>

#include "sandbox/program.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::string_view grant_marker = "assay is granted ";
constexpr Duration release_patience = std::chrono::seconds(10);
constexpr unsigned most_nodes = 1'000'000;

std::string slurm_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Takes a number from the front. Zero if there is none.
unsigned take_count(std::string_view& text) {
  unsigned count = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), count).ptr - text.data());
  return count;
}

std::vector<GrantedNode> expand_nodes(std::string_view cpus_per_node, std::string_view node_list) {
  const ProgramResult listed =
      run_program({.argv = {"scontrol", "show", "hostnames", std::string(node_list)}, .env = slurm_environment()});
  const std::vector<std::string_view> names = split(listed.out, '\n');
  const std::vector<unsigned> cpus = parse_cpus_per_node(cpus_per_node);
  if (names.size() != cpus.size()) {
    throw Error("scontrol cannot name the nodes {}: {}", printable(node_list), printable(listed.err));
  }

  std::vector<GrantedNode> nodes;
  nodes.reserve(names.size());
  for (const std::string_view name : names) {
    nodes.push_back({std::string(name), cpus[nodes.size()]});
  }
  return nodes;
}

}  // namespace

std::vector<unsigned> parse_cpus_per_node(std::string_view text) {
  std::vector<unsigned> counts;
  for (std::string_view group : split(text, ',')) {
    const unsigned cpus = take_count(group);
    const bool repeats = group.starts_with("(x") && group.ends_with(')');
    group = repeats ? group.substr(2, group.size() - 3) : group;
    const unsigned nodes = repeats ? take_count(group) : 1;

    if (cpus == 0 || nodes == 0 || nodes > most_nodes || !group.empty()) {
      throw Error("Slurm gives the CPUs of the nodes as {}, which cannot be read", printable(text));
    }
    counts.insert(counts.end(), nodes, cpus);
  }
  return counts;
}

std::optional<std::vector<unsigned>> surrounding_cpus_per_node() {
  if (slurm_variable("SLURM_JOB_ID").empty()) {
    return std::nullopt;
  }
  return parse_cpus_per_node(slurm_variable("SLURM_JOB_CPUS_PER_NODE"));
}

Allocation::Allocation(unsigned cpus, unsigned together) {
  if (surrounding_cpus_per_node()) {
    grant_ = fmt::format("{} {} {}", slurm_variable("SLURM_JOB_ID"), slurm_variable("SLURM_JOB_CPUS_PER_NODE"),
                         slurm_variable("SLURM_JOB_NODELIST"));
    return;
  }

  // The allocation lasts as long as this script, which ends with its input. `--no-kill` lets it outlive a node.
  const std::string script = fmt::format(
      R"(echo "{}$SLURM_JOB_ID $SLURM_JOB_CPUS_PER_NODE $SLURM_JOB_NODELIST"; read -r _ || :)", grant_marker);
  salloc_.emplace(Arguments{"salloc", "--job-name=assay", "--no-kill", "--no-bell",
                            fmt::format("--ntasks={}", (cpus + together - 1) / together),
                            fmt::format("--cpus-per-task={}", together), "/bin/sh", "-c", script},
                  SIGHUP);
}

Allocation::~Allocation() {
  if (salloc_ && !grant_.empty()) {
    salloc_->end(release_patience);
  }
}

const std::vector<GrantedNode>& Allocation::nodes(const StopRequest& stop) {
  const std::scoped_lock lock(mutex_);
  if (!nodes_.empty()) {
    return nodes_;
  }

  try {
    grant_ = grant_.empty() ? salloc_->await_line(grant_marker, stop) : grant_;
  } catch (const SlurmFailure& failure) {
    throw Error("Slurm granted no allocation: {}", failure.what());
  }

  const std::vector<std::string_view> words = split(grant_, ' ');
  if (words.size() != 3) {
    throw Error("SLURM_JOB_ID is set, but not SLURM_JOB_CPUS_PER_NODE and SLURM_JOB_NODELIST");
  }
  id_ = words[0];
  nodes_ = expand_nodes(words[1], words[2]);
  return nodes_;
}

Arguments Allocation::step(const std::string& name, const std::string& node, std::optional<unsigned> cpus,
                           const Arguments& command) const {
  // Without `--exact` and `--mem=0`, a step would keep all of the node's CPUs and memory from the others.
  Arguments argv{"srun",
                 "--jobid=" + id_,
                 "--job-name=" + name,
                 "--nodelist=" + node,
                 "--nodes=1",
                 "--ntasks=1",
                 "--exact",
                 fmt::format("--cpus-per-task={}", cpus.value_or(1)),
                 "--mem=0",
                 "--mpi=none",
                 "--chdir=/",
                 "--export=ALL",
                 "--unbuffered"};

  // If Assay is itself a step, it may be holding the very CPUs that it would wait for.
  if (!cpus || (!salloc_ && !slurm_variable("SLURM_STEP_ID").empty())) {
    argv.emplace_back("--overlap");
  }
  argv.insert(argv.end(), command.begin(), command.end());
  return argv;
}

}  // namespace assay
