// What was checked, under what, and how it went. A receipt stores no verdict: each reader works it out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/outcome.hpp"
#include "stores/verify/download_store.hpp"

namespace assay {

/// Each is a SHA-256 in hexadecimal.
struct Fingerprints {
  std::string config;
  std::string dependencies;
  std::string toolchain;
  std::string environment;

  static auto fields(auto& self, auto visit) {
    return visit(self.config, self.dependencies, self.toolchain, self.environment);
  }
};

/// What is empty is null in JSON: `base` if none was given and, after a conflict, all that comes from the tree.
struct Identity {
  std::string repository;
  std::string head;
  std::string base;
  std::string tree;
  std::string mode;
  std::string executor;
  std::string platform;
  Fingerprints fingerprints;

  static auto fields(auto& self, auto visit) {
    return visit(self.repository, self.head, self.base, self.tree, self.mode, self.executor, self.platform,
                 self.fingerprints);
  }
};

enum class InputState : std::uint8_t { ready, conflict, dirty, stale };

std::string_view name_of(InputState input);

/// The run that a result came from. Like all times in a receipt, these are RFC 3339 in UTC, and so sort as text.
struct Reuse {
  std::string run_id;
  std::string completed_at;
  std::string expires_at;
};

struct CheckResult {
  std::string id;
  JobState state = JobState::skipped;
  std::optional<int> exit_code;
  std::int64_t duration_ms = 0;
  std::optional<Reuse> reuse;
};

struct Receipt {
  std::string run_id;
  std::string started_at;
  std::string completed_at;
  std::string profile;  ///< Empty for the default jobs.
  InputState input = InputState::ready;
  std::vector<std::string> input_causes;  ///< The first of the paths or refs that kept it from being `ready`.
  Identity identity;
  std::optional<DownloadState> downloads;
  std::vector<CheckResult> results;
};

/// Why the receipt does not pass. It passes if there is no reason.
std::vector<std::string> objections_to(const Receipt& receipt);

/// The verdict and its reasons, as lines for a person.
std::string describe_verdict(const Receipt& receipt);

std::string receipt_document(const Receipt& receipt);

/// Ignores keys that it does not know. Throws an `Error` that names what is missing or malformed.
Receipt parse_receipt(std::string_view document);

}  // namespace assay
