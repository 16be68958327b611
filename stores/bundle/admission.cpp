#include "stores/bundle/admission.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <climits>

#include "support/encoding.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Far beyond any job, and far below where arithmetic on times overflows.
constexpr Duration longest_admitted_time = std::chrono::hours(24 * 365);

void demand(bool condition, std::string_view otherwise) {
  if (!condition) {
    throw DecodeError("{}", otherwise);
  }
}

bool is_possible_time(Duration time) {
  return time >= Duration() && time <= longest_admitted_time;
}

bool is_possible_path(std::string_view path) {
  return path.size() < 16 * std::size_t{PATH_MAX} && path.find('\0') == std::string_view::npos;
}

bool is_possible_state(const FileState& state) {
  return state.kind <= FileKind::denied && state.mode <= ALLPERMS;
}

/// In any case of letters, since some file systems make no difference.
bool enters_reserved_folder(std::string_view path) {
  const std::string lowered = lower_case(path);
  return has_part(lowered, ".git") || has_part(lowered, ".assay");
}

/// A path that the job deleted may lie below a file that took its folder's place. None lies below a link.
bool lies_below_non_folder(const Output& output, const std::vector<Output>& outputs) {
  for (std::string_view above = parent_path(output.path); !above.empty(); above = parent_path(above)) {
    const auto found = std::ranges::lower_bound(outputs, above, std::less(), &Output::path);
    if (found != outputs.end() && found->path == above) {
      const FileKind kind = found->state.kind;
      return kind == FileKind::link || (kind != FileKind::folder && output.state.kind != FileKind::missing);
    }
  }
  return false;
}

bool is_consistent(const Output& output) {
  const FileState& state = output.state;
  const std::string& target = output.link_target;

  switch (state.kind) {
    case FileKind::file:
      return target.empty() && (output.size > 0 || state.content == sha256(""));
    case FileKind::link:
      return output.size == 0 && !target.empty() && is_possible_path(target) && state.content == sha256(target);
    case FileKind::folder:
    case FileKind::missing:
      return output.size == 0 && target.empty() && state.content == Digest();
    default:
      return false;
  }
}

const char* objection_to(const Output& output, const std::vector<Output>& outputs, std::string_view cache) {
  if (!is_plain_path(output.path)) {
    return "is not a plain path inside the workspace";
  }
  if (enters_reserved_folder(output.path) || (!cache.empty() && is_within(cache, output.path))) {
    return "lies in git's folder or in Assay's";
  }
  if (!is_possible_state(output.state) || !is_consistent(output) || output.time_rank >= outputs.size()) {
    return "is described wrongly";
  }
  return lies_below_non_folder(output, outputs) ? "lies behind a link or a file" : nullptr;
}

void admit_outputs(const std::vector<Output>& outputs, std::string_view cache) {
  demand(std::ranges::adjacent_find(outputs, std::greater_equal(), &Output::path) == outputs.end(),
         "an entry's outputs are out of order");

  for (const Output& output : outputs) {
    if (const char* objection = objection_to(output, outputs, cache)) {
      throw DecodeError("the output {} {}", printable(output.path.substr(0, 200)), objection);
    }
  }
}

void admit_details(const EntryDetails& details, std::size_t outputs) {
  const auto is_possible_traits = [](const OutputTraits& traits) { return traits.owner <= Owner::user; };
  demand(details.traits.size() == outputs && std::ranges::all_of(details.traits, is_possible_traits),
         "an entry does not say whose its outputs are");

  const Conditions& conditions = details.conditions;
  demand(details.ran_at >= Timestamp() && std::ranges::is_sorted(conditions.names) &&
             std::ranges::all_of(conditions.searches, is_possible_path, &ProgramSearch::name) &&
             std::ranges::all_of(conditions.litter, is_possible_path, &Litter::path),
         "an entry describes its conditions wrongly");
}

bool is_named_for(const Blob& blob, const BlobLayout& layout) {
  std::vector<Digest> contents;
  contents.reserve(layout.size());
  for (const BlobMember& member : layout) {
    contents.push_back(member.content);
  }
  return !layout.empty() && ((layout.size() == 1 && blob.id == contents.front()) || blob.id == pack_id(contents));
}

std::vector<BlobLayout> lay_out_blobs(const Entry& entry) {
  std::vector<BlobLayout> layouts(entry.blobs.size());
  std::vector<std::uint64_t> filled(entry.blobs.size());

  for (const Output& output : entry.outputs) {
    if (output.size == 0) {
      continue;
    }

    demand(output.blob < layouts.size() && output.offset == filled[output.blob] &&
               output.size <= entry.blobs[output.blob].size - output.offset,
           "an output does not lie in its blob");
    filled[output.blob] += output.size;
    layouts[output.blob].push_back({output.state.content, output.size});
  }

  for (std::size_t at = 0; at < layouts.size(); ++at) {
    demand(filled[at] == entry.blobs[at].size && is_named_for(entry.blobs[at], layouts[at]),
           "a blob is not what its outputs make it");
  }
  return layouts;
}

}  // namespace

bool is_plain_path(std::string_view path) {
  return !path.empty() && is_possible_path(path) && !has_part(path, ".") && !has_part(path, "..") &&
         !path.starts_with('/') && !path.ends_with('/') && path.find("//") == std::string_view::npos;
}

void admit_section(std::string_view encoded) {
  const auto section = decode<Section>(encoded);

  for (const Fact& fact : section.facts) {
    demand(
        is_possible_path(fact.path) && is_possible_state(fact.state) && (!fact.left || is_possible_state(*fact.left)),
        "a manifest describes a file wrongly");
  }

  const auto is_possible = [](const FolderEntry& entry) { return entry.kind <= FileKind::denied; };
  for (const Listing& listing : section.listings) {
    demand(is_possible_path(listing.path) && std::ranges::all_of(listing.entries, is_possible),
           "a manifest describes a folder wrongly");
  }
}

void admit_log(Log log) {
  LogReader reader(std::move(log));
  while (const auto frame = reader.next()) {
    demand(is_possible_time(frame->at), "a log has an impossible time");
  }
  demand(reader.finished(), "a log is cut short");
}

std::vector<BlobLayout> admit_entry(const Entry& entry, std::string_view cache_in_workspace) {
  demand(!entry.job.empty() && is_possible_time(entry.duration), "an entry has no job, or an impossible duration");
  demand(std::ranges::all_of(entry.problems, [](const Problem& each) { return each.severity <= Severity::info; }),
         "a problem has an unknown severity");
  demand(std::ranges::all_of(entry.manifest.times.files, is_possible_path, &TimedFile::path),
         "a manifest describes a file wrongly");

  if (entry.log.blob) {
    demand(entry.log.frames.empty(), "an entry has two logs");
  } else {
    admit_log({.frames = entry.log.frames});
  }

  if (entry.details) {
    admit_details(*entry.details, entry.outputs.size());
  }
  admit_outputs(entry.outputs, cache_in_workspace);
  return lay_out_blobs(entry);
}

void BlobAdmission::add(std::string_view bytes) {
  checksum_.add(bytes);

  while (!bytes.empty()) {
    const BlobMember& member = layout_[members_done_];
    const std::string_view part = bytes.substr(0, std::min<std::uint64_t>(bytes.size(), member.size - filled_));
    hash_.add(part);
    filled_ += part.size();
    bytes.remove_prefix(part.size());

    if (filled_ == member.size) {
      demand(std::exchange(hash_, {}).finish() == member.content, "an output's bytes do not match its SHA-256");
      filled_ = 0;
      ++members_done_;
    }
  }
}

void BlobAdmission::finish() const {
  demand(checksum_.value() == wanted_, "a blob's bytes do not match its checksum");
}

}  // namespace assay
