#include "cache/footprint/makers.hpp"

namespace assay {

Makers::Makers(const Workspace& workspace, const Plan& plan, CacheStore& store)
    : workspace_(workspace),
      plan_(plan),
      store_(store),
      run_started_ns_(wall_clock_ns()),
      ended_ns_(plan.jobs.size()) {}

void Makers::note_start(JobIndex job) {
  const std::scoped_lock lock(mutex_);
  started_.push_back(job);
}

void Makers::note_end(JobIndex job, const std::vector<MadeFile>& files) {
  const std::scoped_lock lock(mutex_);
  ended_ns_[job] = wall_clock_ns();
  if (is_loaded_) {
    add(plan_.jobs[job].name, files);
  }
}

void Makers::load() {
  if (std::exchange(is_loaded_, true)) {
    return;
  }
  for (const Job& job : workspace_.jobs) {
    if (job.cache) {
      add(job.name, recall_footprint(store_, plan_.root, job.name).files);
    }
  }
}

void Makers::add(const std::string& job, const std::vector<MadeFile>& files) {
  for (const MadeFile& file : files) {
    if (file.traits.owner != Owner::user) {
      made_.emplace(quick_hash(file.path), Made{&job, quick_hash(encode(file.state)), file.traits.owner == Owner::job});
    }
  }
}

const std::unordered_map<std::string_view, JobIndex>& Makers::needs_of(JobIndex job) {
  const auto [known, is_new] = needs_.try_emplace(job);
  for (std::vector<JobIndex> pending(is_new ? 1 : 0, job); !pending.empty();) {
    const JobIndex next = pending.back();
    pending.pop_back();
    if (known->second.emplace(plan_.jobs[next].name, next).second) {
      pending.insert(pending.end(), plan_.jobs[next].needs.begin(), plan_.jobs[next].needs.end());
    }
  }
  return known->second;
}

bool Makers::needs(JobIndex job, const std::string& other) {
  const std::scoped_lock lock(mutex_);
  return needs_of(job).contains(other);
}

bool Makers::is_siblings(JobIndex job, std::string_view path) {
  const std::scoped_lock lock(mutex_);
  load();
  const auto [begin, end] = made_.equal_range(quick_hash(path));
  return begin != end && std::all_of(begin, end, [&](const auto& made) {
           return made.second.is_own && !needs_of(job).contains(*made.second.job);
         });
}

bool Makers::is_made_by_another(JobIndex job, std::string_view path, const std::optional<FileState>& state) {
  const std::scoped_lock lock(mutex_);
  load();
  const auto [begin, end] = made_.equal_range(quick_hash(path));
  return std::any_of(begin, end, [&](const auto& made) {
    return *made.second.job != plan_.jobs[job].name && (!state || made.second.state == quick_hash(encode(*state)));
  });
}

std::optional<std::int64_t> Makers::siblings_active_since(JobIndex job) {
  const std::scoped_lock lock(mutex_);
  const auto& needs = needs_of(job);
  if (std::ranges::all_of(started_, [&](JobIndex other) { return needs.contains(plan_.jobs[other].name); })) {
    return std::nullopt;
  }

  std::int64_t since = run_started_ns_;
  for (const auto& [name, need] : needs) {
    since = std::max(since, need == job ? 0 : ended_ns_[need]);
  }
  return since;
}

}  // namespace assay
