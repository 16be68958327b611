#include "cache/record/neighbours.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "jobs/outputs.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {

Neighbours::Neighbours(const Workspace& workspace, const Plan& plan)
    : workspace_(workspace), plan_(plan), started_at_(plan.jobs.size()) {}

void Neighbours::note_start(JobIndex job) {
  const std::scoped_lock lock(mutex_);
  started_at_[job] = ++clock_;
}

void Neighbours::note_end(JobIndex job, const Footprint& footprint) {
  note_reads(job, footprint.reads);
  const std::scoped_lock lock(mutex_);
  const std::uint64_t now = ++clock_;

  for (const std::string& path : footprint.written_files) {
    Writer& writer = writers_[quick_hash(path)];
    if (writer.job != job && writer.ended_at > started_at_[job]) {
      const std::string reason =
          fmt::format("{} and {} both wrote {} while they ran together; order them with needs or locks",
                      printable(plan_.jobs[writer.job].name), printable(plan_.jobs[job].name), printable(path));
      clashes_.emplace(job, reason);
      clashes_.emplace(writer.job, reason);
    }
    writer = {job, path, now};
  }

  for (const std::string& path : footprint.made_folders) {
    writers_.try_emplace(quick_hash(path), Writer{job, path, 0});
  }
}

void Neighbours::note_reads(JobIndex job, const std::vector<std::string>& paths) {
  std::vector<std::uint64_t> hashes;
  std::map<std::string, std::string> owners;
  for (const std::string& path : paths) {
    hashes.push_back(quick_hash(path));
    if (const Job* owner = declared_owner(path)) {
      owners.try_emplace(owner->name, path);
    }
  }

  const std::scoped_lock lock(mutex_);
  reads_[job].insert(reads_[job].end(), hashes.begin(), hashes.end());
  for (const auto& [owner, path] : owners) {
    borrowed_.try_emplace({job, owner}, path);
  }
}

void Neighbours::note_restore(JobIndex job, const std::vector<Output>& outputs, bool wrote_any) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t now = wrote_any ? ++clock_ : 0;
  for (const Output& output : outputs) {
    writers_[quick_hash(output.path)] = {job, output.path, output.state.kind == FileKind::folder ? 0 : now};
  }
}

const Job* Neighbours::declared_owner(std::string_view path) {
  std::call_once(owners_known_, [this] {
    for (const Job& job : workspace_.jobs) {
      if (!job.cache || !job.cache->outputs) {
        continue;
      }
      for (const Glob& glob : job.cache->outputs->globs()) {
        for (std::string& base : glob.bases()) {
          owners_.emplace(std::move(base), &job);
        }
      }
    }
  });

  for (std::string_view base = path;; base = parent_path(base)) {
    for (auto [at, end] = owners_.equal_range(base); at != end; ++at) {
      const auto& rules = at->second->cache;
      if (rules && rules->outputs && is_output(*rules->outputs, path)) {
        return at->second;
      }
    }
    if (base.empty()) {
      return nullptr;
    }
  }
}

bool Neighbours::is_produced_by_another(JobIndex job, const std::string& path) {
  if (const Job* owner = declared_owner(path)) {
    return owner->name != plan_.jobs[job].name;
  }

  const std::scoped_lock lock(mutex_);
  const auto writer = writers_.find(quick_hash(path));
  return writer != writers_.end() && writer->second.job != job;
}

std::optional<std::string> Neighbours::clash_of(JobIndex job) {
  const std::scoped_lock lock(mutex_);
  const auto clash = clashes_.find(job);
  return clash == clashes_.end() ? std::nullopt : std::optional(clash->second);
}

/// Directly or not.
bool Neighbours::needs(JobIndex job, const std::string& other) const {
  std::vector<bool> seen(plan_.jobs.size());
  std::vector<JobIndex> queue{job};

  for (std::size_t at = 0; at < queue.size(); ++at) {
    if (plan_.jobs[queue[at]].name == other) {
      return true;
    }
    for (const JobIndex need : plan_.jobs[queue[at]].needs) {
      if (!seen[need]) {
        seen[need] = true;
        queue.push_back(need);
      }
    }
  }
  return false;
}

std::vector<std::string> Neighbours::missing_needs() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [reader, hashes] : reads_) {
    for (const std::uint64_t hash : hashes) {
      if (const auto writer = writers_.find(hash); writer != writers_.end()) {
        borrowed_.try_emplace({reader, plan_.jobs[writer->second.job].name}, writer->second.path);
      }
    }
  }

  std::vector<std::string> hints;
  for (const auto& [pair, path] : borrowed_) {
    const auto& [reader, writer] = pair;
    if (needs(reader, writer)) {
      continue;
    }

    // A writer that comes after the reader on purpose cannot also come before it.
    const std::string& name = plan_.jobs[reader].name;
    const auto planned = std::ranges::find(plan_.jobs, writer, &Job::name);
    if (planned == plan_.jobs.end() || !needs(planned - plan_.jobs.begin(), name)) {
      hints.push_back(fmt::format("{0} reads {1}, which {2} writes: add {2} to the needs of {0}", printable(name),
                                  printable(path), printable(writer)));
    }
  }
  return hints;
}

}  // namespace assay
