// Reads turbo.json, of version 1 or 2, in the root and in packages.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/init/proposal.hpp"
#include "jobs/packages/manifests.hpp"
#include "jobs/workspace.hpp"

namespace assay {

struct TurboTask {
  ProposedJob job;  ///< `cached` is whether Turborepo would cache it.
  bool has_outputs = false;
  bool is_declared = false;  ///< In turbo.json, and not merely usual.
};

class TurboFiles {
 public:
  /// Notes in `proposal` every setting that has no counterpart.
  TurboFiles(Manifests& manifests, const std::vector<Package>& packages, Proposal& proposal);

  [[nodiscard]] bool exist() const { return static_cast<bool>(root_); }

  /// Without packages' names, in the files' order.
  [[nodiscard]] const std::vector<std::string>& task_names() const { return task_names_; }

  /// What the root's file says under exactly this key, for a job in `folder`.
  [[nodiscard]] std::optional<TurboTask> task(std::string_view key, std::string_view folder = {}) const;

  /// What holds in one package. Nothing if the task does not exist there.
  [[nodiscard]] std::optional<TurboTask> task_in(const Package& package, std::string_view name) const;

 private:
  [[nodiscard]] Value file_in(const std::string& folder) const;
  [[nodiscard]] std::optional<TurboTask> merge(const Value& inherited, const Value& own, std::string_view folder) const;
  void survey(const Value& file, Proposal& proposal);

  Manifests* manifests_;
  Value root_;
  std::vector<std::string> task_names_;
};

/// Adds those that `list` lacks.
void add_new_words(std::vector<std::string>& list, const std::vector<std::string>& words);

}  // namespace assay
