#include "stores/cache/entry.hpp"

#include <algorithm>

#include "support/encoding.hpp"

namespace assay {

void Counters::add(const Counters& more) {
  hits += more.hits;
  misses += more.misses;
  saved += more.saved;

  refusals.resize(std::max(refusals.size(), more.refusals.size()));
  for (std::size_t reason = 0; reason < more.refusals.size(); ++reason) {
    refusals[reason] += more.refusals[reason];
  }
}

void Counters::count(Refusal refusal) {
  const auto reason = static_cast<std::size_t>(refusal);
  refusals.resize(std::max(refusals.size(), reason + 1));
  ++refusals[reason];
}

Digest id_of(const Entry& entry) {
  const std::string conditions = entry.details ? encode(entry.details->conditions) : "";
  return sha256(encode(entry.job, entry.key, entry.manifest) + conditions);
}

Digest key_of(const KeyDescription& description) {
  return sha256(encode(description));
}

Digest pack_id(const std::vector<Digest>& contents) {
  // One bit is turned, or a file that holds just these digests would have the same name.
  Digest id = sha256(encode(contents));
  id.bytes.front() ^= 1;
  return id;
}

std::vector<Digest> sections_of(const Entry& entry) {
  std::vector<Digest> sections = entry.manifest.sections;
  sections.push_back(entry.key.declared_files);

  std::ranges::sort(sections);
  sections.erase(std::ranges::unique(sections).begin(), sections.end());
  return sections;
}

std::vector<Blob> blobs_of(const Entry& entry) {
  std::vector<Blob> blobs = entry.blobs;
  if (entry.log.blob) {
    blobs.push_back(*entry.log.blob);
  }

  std::ranges::sort(blobs, {}, &Blob::id);
  blobs.erase(std::ranges::unique(blobs, {}, &Blob::id).begin(), blobs.end());
  return blobs;
}

}  // namespace assay
