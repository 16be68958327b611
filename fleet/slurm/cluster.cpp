#include "fleet/slurm/cluster.hpp"

#include <algorithm>

namespace assay {
namespace {

/// It may be the job that brings its nodes down.
constexpr std::ptrdiff_t most_losses_of_a_job = 3;

}  // namespace

Cluster::~Cluster() {
  for (Node& node : nodes_) {
    node.staging.start_cleanup();
  }

  const Stopwatch since_told;
  for (Node& node : nodes_) {
    node.staging.await_cleanup(node.is_lost, since_told.elapsed());
  }
}

void Cluster::wake() {
  const std::scoped_lock lock(mutex_);
  changed_.notify_all();
}

/// Null while none has room. A job that wants more CPUs than any node has gets the largest.
Cluster::Node* Cluster::choose_node(const std::string& job, unsigned& cpus) {
  unsigned largest = 0;
  for (const Node& node : nodes_) {
    largest = std::max(largest, node.is_open_to(job) ? node.cpus : 0);
  }
  if (largest == 0) {
    throw Error("no node is left: {}", latest_loss_);
  }
  cpus = std::min(cpus, largest);

  // An idle replica saves a copy of the workspace.
  const auto rank = [](const Node& node) { return std::pair(!node.idle_replicas.empty(), node.free_cpus); };
  Node* best = nullptr;
  for (Node& node : nodes_) {
    if (node.is_open_to(job) && node.free_cpus >= cpus && (best == nullptr || rank(node) > rank(*best))) {
      best = &node;
    }
  }
  return best;
}

Cluster::Reservation::Reservation(Cluster& cluster, const std::string& job, unsigned cpus, const StopRequest& stop)
    : cluster_(cluster), job_(job), cpus_(std::max(cpus, 1U)) {
  const std::vector<GrantedNode>& granted = cluster.allocation_.nodes(stop);
  std::unique_lock lock(cluster.mutex_);
  while (cluster.nodes_.size() < granted.size()) {
    cluster.nodes_.emplace_back(cluster.allocation_, granted[cluster.nodes_.size()]);
  }

  cluster.changed_.wait(lock, [&] {
    if (stop.level() != StopRequest::Level::none) {
      throw Interrupted();
    }
    node_ = cluster.choose_node(job, cpus_);
    return node_ != nullptr;
  });

  node_->free_cpus -= cpus_;
  if (node_->idle_replicas.empty()) {
    replica_.number = ++node_->replicas_made;
  } else {
    replica_ = std::move(node_->idle_replicas.back());
    node_->idle_replicas.pop_back();
  }
}

Cluster::Reservation::~Reservation() {
  const std::scoped_lock lock(cluster_.mutex_);
  node_->free_cpus += cpus_;
  if (keeps_replica_) {
    node_->idle_replicas.push_back(std::move(replica_));
  }
  cluster_.changed_.notify_all();
}

bool Cluster::Reservation::report_loss(const std::string& reason, bool had_started, bool fell_silent) {
  const std::scoped_lock lock(cluster_.mutex_);
  cluster_.latest_loss_ = reason;
  node_->is_lost = node_->is_lost || !had_started || fell_silent;
  if (had_started) {
    node_->lost_jobs.insert(job_);
  }

  const auto has_lost_it = [&](const Node& node) { return node.lost_jobs.contains(job_); };
  return std::ranges::count_if(cluster_.nodes_, has_lost_it) < most_losses_of_a_job &&
         std::ranges::any_of(cluster_.nodes_, [&](const Node& node) { return node.is_open_to(job_); });
}

}  // namespace assay
