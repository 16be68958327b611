// One cached job within its run: which paths count for it, and what its lists match.
#pragma once

#include "cache/context.hpp"
#include "cache/disk/scan.hpp"

namespace assay {

class JobScope {
 public:
  JobScope(CacheContext& shared, JobIndex at, const CacheRules& its_rules);

  /// These take a path from the root.
  [[nodiscard]] bool is_declared_output(std::string_view path) const;
  [[nodiscard]] bool is_above_declared_outputs(std::string_view path) const;

  /// A folder that was made only on the way to tool state is as good as missing.
  [[nodiscard]] bool holds_only_tool_state(const std::string& path) const;

  /// These take an absolute path.
  [[nodiscard]] bool excludes(std::string_view path) const;
  [[nodiscard]] Zone zone_of(std::string_view path) const;
  [[nodiscard]] std::vector<FolderEntry> entries_that_count(std::string_view folder,
                                                            std::vector<FolderEntry> entries) const;

  /// With all content read.
  [[nodiscard]] Scan scan_inputs(Scan earlier) const;
  [[nodiscard]] Scan recall_inputs() const;
  void remember_inputs(Scan& scan) const;

  /// With no content. Empty without declared outputs.
  [[nodiscard]] Scan scan_outputs() const;

  /// The text of its `PATH`, as of the last `find_search_path`.
  [[nodiscard]] const std::string& search_path() const { return search_path_; }

  /// Once its needs have passed, since they may install programs.
  void find_search_path();

  CacheContext& context;
  const JobIndex index;
  const Job& job;
  const CacheRules& rules;
  const Disk disk;

 private:
  [[nodiscard]] bool declares_outputs_in(std::string_view state) const;

  std::string search_path_;
};

}  // namespace assay
