// Which job runs on which node of the allocation, and in which replica there. Safe on any thread.
#pragma once

#include <condition_variable>
#include <list>
#include <set>

#include "fleet/slurm/node_staging.hpp"
#include "fleet/tree/mirror.hpp"

namespace assay {

class Cluster {
  struct Node;

 public:
  /// CPUs and a replica on one node, for as long as this lasts.
  class Reservation {
   public:
    Reservation(Cluster& cluster, const std::string& job, unsigned cpus, const StopRequest& stop);
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation();

    [[nodiscard]] NodeStaging& staging() const { return node_->staging; }

    [[nodiscard]] unsigned cpus() const { return cpus_; }

    Replica& replica() { return replica_; }

    /// The replica is in a known state, and another job may have it.
    void keep_replica() { keeps_replica_ = true; }

    /// The job never goes to this node again, and no job does if it could not even start or the node fell silent.
    /// Says whether the job may try another.
    bool report_loss(const std::string& reason, bool had_started, bool fell_silent);

   private:
    Cluster& cluster_;
    std::string job_;
    Node* node_ = nullptr;
    unsigned cpus_;
    Replica replica_;
    bool keeps_replica_ = false;
  };

  explicit Cluster(const AllocationRequest& request) : allocation_(request) {}

  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  /// Makes those who wait for a reservation look at their `StopRequest`.
  void wake();

 private:
  struct Node {
    Node(const Allocation& allocation, const GrantedNode& granted)
        : staging(allocation, granted.name), cpus(granted.cpus), free_cpus(granted.cpus) {}

    [[nodiscard]] bool is_open_to(const std::string& job) const { return !is_lost && !lost_jobs.contains(job); }

    NodeStaging staging;
    unsigned cpus;
    unsigned free_cpus;
    std::vector<Replica> idle_replicas;
    unsigned replicas_made = 0;
    bool is_lost = false;
    std::set<std::string> lost_jobs;
  };

  Node* choose_node(const std::string& job, unsigned& cpus);

  Allocation allocation_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Node> nodes_;
  std::string latest_loss_;
};

}  // namespace assay
