// Whether the facts and listings of one section hold. Only files whose stamps have moved are read.
#pragma once

#include "cache/footprint/siblings.hpp"
#include "cache/rules/differences.hpp"

namespace assay {

/// The workspace as a result would find it: the job's own files are no inputs, and a restore removes those that are not
/// among `outputs`.
struct JobView {
  const JobScope& scope;
  const Footprint& footprint;
  const std::vector<Output>& outputs;
};

struct ItemVerdict {
  bool holds = true;
  bool is_gone = false;
  Stamp stamp = no_stamp;
};

struct SectionVerdict {
  std::vector<ItemVerdict> items;  ///< The facts, and then the listings.
  Differences differences;
};

SectionVerdict check_section(const JobView& view, const Digest& id, const Section& section);

struct ListingVerdict {
  std::vector<std::pair<std::string, std::string>> changes;  ///< Each path with its difference.
  Stamp stamp = no_stamp;                                    ///< Under which it holds.
};

ListingVerdict check_listing(const JobView& view, const Listing& listing, const FileStatus& status);

/// Remembers, for this workspace, the stamps under which a section's facts and then its listings were last true.
void remember_stamps(const JobScope& scope, const Digest& id, const Section& section, const std::vector<Stamp>& stamps);

}  // namespace assay
