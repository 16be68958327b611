#include "cache/record/job_conflicts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "jobs/outputs.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {

JobConflicts::JobConflicts(const Workspace& workspace, const Plan& plan, Makers& makers)
    : workspace_(workspace), plan_(plan), makers_(makers), started_at_(plan.jobs.size()) {}

void JobConflicts::note_start(JobIndex job) {
  const std::scoped_lock lock(mutex_);
  started_at_[job] = ++clock_;
}

void JobConflicts::note_end(JobIndex job, const Evidence& evidence) {
  std::vector<std::string> reads;
  std::vector<std::string> written_files;
  for (const Touch& touch : evidence.touches) {
    // No two jobs may declare the same outputs, and git keeps its own files in order.
    const Access& access = touch.access;
    if (!touch.in_workspace() || touch.is_declared_output || has_part(touch.path(), ".git") ||
        access.before.kind == FileKind::folder || touch.now.status.kind == FileKind::folder) {
      continue;
    }

    if (touch.effect != Touch::Effect::none && !(access.content_used && touch.holds_the_same())) {
      written_files.push_back(touch.path());
    } else if (touch.maker != Maker::job && (access.asked_for || access.content_used)) {
      reads.push_back(touch.path());
    }
  }

  note_reads(job, reads);
  const std::scoped_lock lock(mutex_);
  const std::uint64_t now = ++clock_;

  for (const std::string& path : written_files) {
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
}

void JobConflicts::note_reads(JobIndex job, const std::vector<std::string>& paths) {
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

void JobConflicts::note_restore(JobIndex job, const std::vector<Output>& outputs, bool wrote_any) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t now = wrote_any ? ++clock_ : 0;
  for (const Output& output : outputs) {
    if (output.state.kind != FileKind::folder) {
      writers_[quick_hash(output.path)] = {job, output.path, now};
    }
  }
}

const Job* JobConflicts::declared_owner(std::string_view path) {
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

std::optional<std::string> JobConflicts::clash_of(JobIndex job) {
  const std::scoped_lock lock(mutex_);
  const auto clash = clashes_.find(job);
  return clash == clashes_.end() ? std::nullopt : std::optional(clash->second);
}

std::vector<std::string> JobConflicts::missing_needs() {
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
    if (makers_.needs(reader, writer)) {
      continue;
    }

    // A writer that comes after the reader on purpose, or that should, cannot also come before it.
    const std::string& name = plan_.jobs[reader].name;
    const auto planned = std::ranges::find(plan_.jobs, writer, &Job::name);
    const auto index = static_cast<JobIndex>(planned - plan_.jobs.begin());
    if (planned == plan_.jobs.end() || (!makers_.needs(index, name) && !borrowed_.contains({index, name}))) {
      hints.push_back(fmt::format("{0} reads {1}, which {2} writes: add {2} to the needs of {0}", printable(name),
                                  printable(path), printable(writer)));
    }
  }
  return hints;
}

}  // namespace assay
