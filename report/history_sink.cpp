#include "report/history_sink.hpp"

#include <unistd.h>

#include <algorithm>

#include "stores/history/entries.hpp"
#include "support/diagnostics.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// A job keeps this many problems however full the journal is.
constexpr std::size_t problems_always_kept = 10;

journal::PlannedJob planned_job(const Job& job, Role role) {
  return {job.name, journal::kind_of(job), role, {job.needs.begin(), job.needs.end()}};
}

journal::Index journal_index(const auto& event) {
  return static_cast<journal::Index>(event.job);
}

/// What a run is made of is always written. Logs, notices and problems are written while they fit into half of the
/// history's bytes, and restored logs into a quarter, which leaves room for the logs that say something new.
class HistorySink : public EventSink {
 public:
  HistorySink(std::string folder, HistoryLimits limits) : folder_(std::move(folder)), limits_(limits) {}

  void on(const Event& event) override {
    guarded([&] { std::visit([this](const auto& happened) { record(happened); }, event); });

    // Even after a failure: on a full disk, every run would otherwise leave a stub.
    if (std::holds_alternative<RunFinished>(event)) {
      file_.reset();
      failed_ = false;
      pending_.clear();
      guarded([this] { prune_journals(folder_, limits_, name_); });
    }
  }

  void flush() override {
    guarded([this] { write_pending(); });
  }

 private:
  struct Track {
    bool restored = false;
    bool copies_output = true;
  };

  void guarded(const auto& step) {
    try {
      if (!failed_) {
        step();
      }
    } catch (const std::exception& error) {
      // The lock stays until the run ends, so that readers do not take it for dead.
      failed_ = true;
      diagnose("this run is not kept in the history: {}", error.what());
    }
  }

  void record(const RunStarted& event) {
    journal::Opened opened{event.plan->root, event.at, ::getpid()};
    opened.jobs.reserve(event.plan->jobs.size());
    for (JobIndex job = 0; job < event.plan->jobs.size(); ++job) {
      opened.jobs.push_back(planned_job(event.plan->jobs[job], event.plan->roles.at(job)));
    }

    name_ = journal_name(event.at);
    tracks_.resize(opened.jobs.size());
    add(std::move(opened));
  }

  void record(const JobStarted& event) {
    tracks_.at(event.job).restored = event.restored;
    add(journal::Started{journal_index(event), event.at, event.restored});
  }

  void record(const JobOutput& event) {
    Track& track = tracks_.at(event.job);
    if (!track.copies_output) {
      return;
    }

    track.copies_output = size_ + event.bytes.size() <= limits_.bytes / (track.restored ? 4 : 2);
    if (track.copies_output) {
      add(journal::Printed{journal_index(event), event.stream, event.at, std::string(event.bytes)});
    } else {
      add(journal::LogCut{journal_index(event)});
    }
  }

  void record(const JobLogFile& event) {
    tracks_.at(event.job).copies_output = false;
    add(journal::LogMoved{journal_index(event), event.path});
  }

  void record(const JobRestarted& event) {
    tracks_.at(event.job) = {};
    add(journal::Restarted{journal_index(event)});
  }

  void record(const ServiceReady& event) { add(journal::Ready{journal_index(event)}); }

  void record(const JobFinished& event) {
    journal::Finished finished{journal_index(event), event.result};
    std::vector<Problem>& problems = finished.result.problems;

    std::size_t kept = 0;
    for (std::uint64_t bytes = 0; kept < problems.size(); ++kept) {
      bytes += sizeof(Problem) + problems[kept].file.size() + problems[kept].message.size();
      if (kept >= problems_always_kept && !has_room_for(bytes)) {
        break;
      }
    }

    finished.omitted_problems = static_cast<std::uint32_t>(problems.size() - kept);
    problems.resize(kept);
    add(std::move(finished));
  }

  void record(const Notice& event) {
    if (has_room_for(event.text.size())) {
      add(journal::Noticed{event.severity, event.text});
    }
  }

  void record(const RunFinished& event) {
    for (const std::string& hint : event.report.hints) {
      record(Notice{Severity::info, hint});
    }

    journal::Closed closed{event.report.duration, event.report.passed()};
    std::ranges::transform(event.report.results, std::back_inserter(closed.caches), &JobResult::cache);
    add(std::move(closed));
    write_pending();
  }

  [[nodiscard]] bool has_room_for(std::uint64_t bytes) const { return size_ + bytes <= limits_.bytes / 2; }

  void add(const JournalEntry& entry) {
    const std::string bytes = encode_journal_entry(entry);
    pending_ += bytes;
    size_ += bytes.size();
  }

  void write_pending() {
    if (pending_.empty()) {
      return;
    }
    if (!file_) {
      file_.emplace(folder_, name_);
    }

    file_->append(pending_);
    size_ += journal_block_overhead;
    pending_.clear();
  }

  std::string folder_;
  HistoryLimits limits_;
  std::string name_;
  std::vector<Track> tracks_;
  std::string pending_;
  std::uint64_t size_ = 0;
  std::optional<JournalWriter> file_;
  bool failed_ = false;
};

}  // namespace

std::string history_folder(const std::string& cache_folder) {
  return join_path(cache_folder, "history");
}

std::unique_ptr<EventSink> make_history_sink(std::string folder, HistoryLimits limits) {
  return std::make_unique<HistorySink>(std::move(folder), limits);
}

}  // namespace assay
