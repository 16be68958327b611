// One cached job within its run: which paths count for it, and what it remembers of its files.
#pragma once

#include "cache/context.hpp"
#include "cache/disk/scan.hpp"

namespace assay {

class Subject {
 public:
  Subject(CacheContext& shared, JobIndex at, const CacheRules& its_rules)
      : context(shared), index(at), job(shared.plan.jobs[at]), rules(its_rules), disk(shared.disk) {}

  /// These take a path from the root.
  [[nodiscard]] bool is_declared_output(std::string_view path) const;
  [[nodiscard]] bool is_above_declared_outputs(std::string_view path) const;

  /// These take an absolute path.
  [[nodiscard]] bool ignores(std::string_view path) const;
  [[nodiscard]] std::vector<FolderEntry> entries_that_count(std::string_view folder,
                                                            std::vector<FolderEntry> entries) const;

  /// With all content read.
  [[nodiscard]] Scan scan_inputs(Scan earlier) const;

  /// With content only where it is remembered. Empty without declared outputs.
  [[nodiscard]] Scan scan_outputs() const;

  enum class Side : std::uint8_t { inputs, outputs };

  [[nodiscard]] Scan recall(Side side) const;
  void remember(Side side, Scan& scan) const;

  CacheContext& context;
  const JobIndex index;
  const Job& job;
  const CacheRules& rules;
  const Disk& disk;

 private:
  [[nodiscard]] std::string memo_name(Side side) const;
};

}  // namespace assay
