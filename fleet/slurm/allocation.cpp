#include "fleet/slurm/allocation.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::string_view grant_marker = "assay is granted ";
constexpr Duration release_time_limit = std::chrono::seconds(10);
constexpr unsigned most_nodes_or_cpus = 1'000'000;

std::string slurm_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Waits through any silence after which `is_queued` holds. One other is forgiven: the wait may have just ended, or the
/// controller be restarting.
std::string await_while_queued(SlurmCommand& command, std::string_view marker, const StopRequest& stop,
                               const std::function<bool()>& is_queued) {
  for (bool is_on_notice = false;;) {
    try {
      return command.await_line(marker, stop);
    } catch (const SlurmSilence&) {
      const bool is_overdue = !is_queued();
      if (std::exchange(is_on_notice, is_overdue) && is_overdue) {
        throw;
      }
      diagnose("{} {}", command.name(), is_overdue ? "is overdue" : "is still in Slurm's queue");
    }
  }
}

/// Slurm's "2(x3),4" as 2, 2, 2, 4.
std::vector<unsigned> parse_cpus_per_node(std::string_view text) {
  std::vector<unsigned> counts;
  for (const std::string_view group : split(text, ',')) {
    const std::size_t mark = group.ends_with(')') ? group.find("(x") : std::string_view::npos;
    const std::string_view repeats =
        mark == std::string_view::npos ? "1" : group.substr(mark + 2, group.size() - mark - 3);
    const std::uint64_t cpus = whole_number(group.substr(0, mark), most_nodes_or_cpus).value_or(0);
    const std::uint64_t nodes = whole_number(repeats, most_nodes_or_cpus).value_or(0);

    if (cpus == 0 || nodes == 0) {
      throw Error("Slurm gives the CPUs of the nodes as {}, which cannot be read", printable(text));
    }
    counts.insert(counts.end(), nodes, static_cast<unsigned>(cpus));
  }
  return counts;
}

}  // namespace

std::optional<std::vector<unsigned>> surrounding_cpus_per_node() {
  if (slurm_variable("SLURM_JOB_ID").empty()) {
    return std::nullopt;
  }
  return parse_cpus_per_node(slurm_variable("SLURM_JOB_CPUS_PER_NODE"));
}

Allocation::Allocation(const AllocationRequest& request) : longest_silence_(request.longest_silence) {
  if (surrounding_cpus_per_node()) {
    grant_ = fmt::format("{} {} {}", slurm_variable("SLURM_JOB_ID"), slurm_variable("SLURM_JOB_CPUS_PER_NODE"),
                         slurm_variable("SLURM_JOB_NODELIST"));
    return;
  }

  // The allocation lasts as long as this script, which ends with its input. `--no-kill` lets it outlive a node.
  const std::string script = fmt::format(
      R"(echo "{}$SLURM_JOB_ID $SLURM_JOB_CPUS_PER_NODE $SLURM_JOB_NODELIST"; read -r _ || :)", grant_marker);
  salloc_.emplace(Arguments{"salloc", "--job-name=assay", "--no-kill", "--no-bell",
                            fmt::format("--ntasks={}", (request.cpus + request.together - 1) / request.together),
                            fmt::format("--cpus-per-task={}", request.together), "/bin/sh", "-c", script},
                  longest_silence_, SIGHUP);
}

Allocation::~Allocation() {
  if (salloc_ && !grant_.empty()) {
    salloc_->end(release_time_limit);
  }
}

/// What `scontrol` prints. Nothing if it fails or falls silent.
std::optional<std::string> Allocation::ask_controller(Arguments question, const StopRequest& stop) const {
  question.insert(question.begin(), "scontrol");
  try {
    return SlurmCommand(std::move(question), longest_silence_).output(stop);
  } catch (const SlurmFailure&) {
    return std::nullopt;
  }
}

std::string Allocation::await_grant(const StopRequest& stop) {
  const auto is_queued = [&] {
    return ask_controller({"ping"}, stop).value_or("").find(" is UP") != std::string::npos;
  };
  try {
    if (refusal_.empty()) {
      return await_while_queued(*salloc_, grant_marker, stop, is_queued);
    }
  } catch (const SlurmSilence&) {
    refusal_ = "its controller does not answer";
  } catch (const SlurmFailure& failure) {
    refusal_ = failure.what();
  }
  throw Error("Slurm granted no allocation: {}", refusal_);
}

std::vector<GrantedNode> Allocation::expand_nodes(std::string_view cpus_per_node, std::string_view node_list,
                                                  const StopRequest& stop) const {
  const std::string listed = ask_controller({"show", "hostnames", std::string(node_list)}, stop).value_or("");
  const std::vector<std::string_view> names = split(listed, '\n');
  const std::vector<unsigned> cpus = parse_cpus_per_node(cpus_per_node);
  if (names.size() != cpus.size()) {
    throw Error("`scontrol show hostnames {}` does not name {}", printable(node_list), counted(cpus.size(), "node"));
  }

  std::vector<GrantedNode> nodes;
  nodes.reserve(names.size());
  for (const std::string_view name : names) {
    nodes.push_back({std::string(name), cpus[nodes.size()]});
  }
  return nodes;
}

const std::vector<GrantedNode>& Allocation::nodes(const StopRequest& stop) {
  const std::scoped_lock lock(mutex_);
  if (!nodes_.empty()) {
    return nodes_;
  }
  if (grant_.empty()) {
    grant_ = await_grant(stop);
  }

  const std::vector<std::string_view> words = split(grant_, ' ');
  if (words.size() != 3) {
    throw Error("SLURM_JOB_ID is set, but not SLURM_JOB_CPUS_PER_NODE and SLURM_JOB_NODELIST");
  }
  id_ = words[0];
  nodes_ = expand_nodes(words[1], words[2], stop);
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

void Allocation::await_greeting(SlurmCommand& step, std::string_view greeting, const StopRequest& stop) const {
  // The controller lists each step with the `srun` that asked for it, as in "SrunHost:Pid=login:4711".
  const std::string ours = fmt::format(":{} ", step.process());
  const auto is_launched = [&](std::string_view line) {
    return fmt::format("{} ", line).find(ours) != std::string::npos && line.find("State=PENDING") == std::string::npos;
  };

  await_while_queued(step, greeting, stop, [&] {
    const auto steps = ask_controller({"--oneliner", "show", "step", id_}, stop);
    return steps && std::ranges::none_of(split(*steps, '\n'), is_launched);
  });
}

}  // namespace assay
