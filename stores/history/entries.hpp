// What a journal's blocks hold. An entry is its position in `JournalEntry` (1 byte) and then its fields.
//
// Any change here, or to a struct that an entry holds, needs a new number in `journal_magic`.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "jobs/events.hpp"

namespace assay::journal {

using Index = std::uint32_t;

enum class JobKind : std::uint8_t { command, group, service };

JobKind kind_of(const Job& job);

struct PlannedJob {
  std::string name;
  JobKind kind = JobKind::command;
  Role role = Role::requested;
  std::vector<Index> needs;

  static auto fields(auto& self, auto visit) { return visit(self.name, self.kind, self.role, self.needs); }
};

/// The first entry.
struct Opened {
  std::string root;
  Timestamp at{};
  std::int32_t process = 0;  ///< Lets whoever started the run recognise it.
  std::vector<PlannedJob> jobs;

  static auto fields(auto& self, auto visit) { return visit(self.root, self.at, self.process, self.jobs); }
};

struct Started {
  Index job = 0;
  Duration at{};
  bool restored = false;

  static auto fields(auto& self, auto visit) { return visit(self.job, self.at, self.restored); }
};

struct Printed {
  Index job = 0;
  Stream stream = Stream::out;
  Duration at{};
  std::string bytes;

  static auto fields(auto& self, auto visit) { return visit(self.job, self.stream, self.at, self.bytes); }
};

/// The job's whole log is in this file.
struct LogMoved {
  Index job = 0;
  std::string path;

  static auto fields(auto& self, auto visit) { return visit(self.job, self.path); }
};

/// The journal has no room for the rest of this job's log.
struct LogCut {
  Index job = 0;

  static auto fields(auto& self, auto visit) { return visit(self.job); }
};

struct Restarted {
  Index job = 0;

  static auto fields(auto& self, auto visit) { return visit(self.job); }
};

struct Ready {
  Index job = 0;

  static auto fields(auto& self, auto visit) { return visit(self.job); }
};

struct Finished {
  Index job = 0;
  JobResult result;
  std::uint32_t omitted_problems = 0;

  static auto fields(auto& self, auto visit) { return visit(self.job, self.result, self.omitted_problems); }
};

struct Noticed {
  Severity severity = Severity::info;
  std::string text;

  static auto fields(auto& self, auto visit) { return visit(self.severity, self.text); }
};

/// The last entry.
struct Closed {
  Duration duration{};
  bool passed = false;
  std::vector<CacheReport> caches;  ///< The last word for each job.

  static auto fields(auto& self, auto visit) { return visit(self.duration, self.passed, self.caches); }
};

}  // namespace assay::journal

namespace assay {

using JournalEntry =
    std::variant<journal::Opened, journal::Started, journal::Printed, journal::LogMoved, journal::LogCut,
                 journal::Restarted, journal::Ready, journal::Finished, journal::Noticed, journal::Closed>;

std::string encode_journal_entry(const JournalEntry& entry);

/// Throws `DecodeError`.
std::vector<JournalEntry> decode_journal_block(std::string_view block);

}  // namespace assay
