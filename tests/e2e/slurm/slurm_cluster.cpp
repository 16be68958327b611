#include "tests/e2e/slurm/slurm_cluster.hpp"

#include "support/file_status.hpp"

namespace assay::test {

SlurmCluster::SlurmCluster()
    : script_({.words = {"sh", "-c", R"(exec sh "$0" "$1" < "$1/lifeline")",
                         source_folder() + "/tests/e2e/slurm/cluster.sh", folder_.path()},
               .env = own_environment()}) {
  wait_until("the cluster", [this] { return script_.out() == "ready\n" || !script_.running(); });
  INFO(script_.err());
  REQUIRE(script_.running());
}

SlurmCluster::~SlurmCluster() {
  lifeline_.open();
  wait_until("the cluster to stop", [this] { return !script_.running(); });
}

SlurmCluster& SlurmCluster::shared() {
  static SlurmCluster cluster;
  return cluster;
}

std::string SlurmCluster::call(const Words& words) const {
  return Started({.words = words, .env = own_environment(), .folder = folder_.path()}).finish().out;
}

Words SlurmCluster::inside(const Words& command) const {
  Words words{folder_.path() + "/enter"};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

void SlurmCluster::shadow(const std::string& path, const std::string& other) const {
  const std::string empty = folder_.path() + "/empty";
  make_folders(empty, 0755);
  call({folder_.path() + "/shadow", path, other.empty() ? empty : other});
}

void SlurmCluster::crash(const std::string& node) const {
  call({folder_.path() + "/crash", node});
}

std::string SlurmCluster::queue() const {
  return call(inside({"squeue", "--noheader", "--states=pending,running", "--format=%j %T"}));
}

void SlurmCluster::await_idle() const {
  const auto is_clean = [this](const char* disk) { return list_folder(folder_.path() + disk).empty(); };
  wait_until("an idle cluster", [&] { return is_clean("/n1/disk") && is_clean("/n2/disk") && queue().empty(); });
}

SlurmProject::SlurmProject(SlurmCluster& cluster) : cluster_(cluster) {
  cluster.shadow(root());
}

Started SlurmProject::submit(const Words& arguments, const Words& wrapper) const {
  Words words = cluster_.inside(wrapper);
  words.insert(words.end(), {assay_binary(), "run", "--executor", "slurm", "--format", "json"});
  words.insert(words.end(), arguments.begin(), arguments.end());
  return spawn(words);
}

}  // namespace assay::test
