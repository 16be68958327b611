#include "cache/record/manifest_draft.hpp"

#include <algorithm>

#include "cache/look_up/section_check.hpp"
#include "support/encoding.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

template <typename Item>
void move_sorted(std::vector<std::pair<Item, Stamp>>& stamped, std::vector<Item>& items, std::vector<Stamp>& stamps) {
  // A path may come twice, and the same items must always give the same section.
  const auto is_before = [](const auto& one, const auto& other) {
    const int order = one.first.path.compare(other.first.path);
    return order != 0 ? order < 0 : encode(one.first) < encode(other.first);
  };
  if (!std::ranges::is_sorted(stamped, is_before)) {
    std::ranges::sort(stamped, is_before);
  }

  for (auto& [item, stamp] : stamped) {
    items.push_back(std::move(item));
    stamps.push_back(stamp);
  }
}

}  // namespace

void ManifestDraft::add(Fact fact, Stamp stamp) {
  Part* part = &own_;
  if (!is_in_workspace(fact.path)) {
    part = &installed_;
  } else if (shares_packages_ && may_be_shared(fact.path) && !fact.left &&
             (scope_.job.dir.empty() || !is_within(scope_.job.dir, fact.path))) {
    part = &packages_;
  }
  part->facts.emplace_back(std::move(fact), stamp);
}

void ManifestDraft::add(Listing listing, Stamp stamp) {
  // Which names count in a folder of the workspace depends on the job's outputs and on its `cache.ignore`.
  const bool is_same_for_all = !is_in_workspace(listing.path) && scope_.rules.ignore.empty();
  (is_same_for_all ? installed_ : own_).listings.emplace_back(std::move(listing), stamp);
}

Section ManifestDraft::whole() const {
  Part all;
  for (const Part* part : {&own_, &installed_, &packages_}) {
    std::ranges::copy(part->facts, std::back_inserter(all.facts));
    std::ranges::copy(part->listings, std::back_inserter(all.listings));
  }
  return seal(all).first;
}

void ManifestDraft::forget(const std::set<std::string>& paths) {
  for (Part* part : {&own_, &installed_, &packages_}) {
    std::erase_if(part->facts, [&](const auto& fact) { return paths.contains(fact.first.path); });
  }
}

std::pair<Section, Digest> ManifestDraft::seal(Part& part) const {
  Section section;
  std::vector<Stamp> stamps;
  move_sorted(part.facts, section.facts, stamps);
  move_sorted(part.listings, section.listings, stamps);

  const Digest id = sha256(encode(section));
  if (!stamps.empty()) {
    remember_stamps(scope_, id, section, stamps);
  }
  return {std::move(section), id};
}

void ManifestDraft::finish(NewEntry& fresh) {
  for (Part* part : {&own_, &installed_, &packages_}) {
    if (part == &own_ || !part->facts.empty() || !part->listings.empty()) {
      const auto [section, id] = seal(*part);
      fresh.sections.push_back(encode(section));
      fresh.entry.manifest.sections.push_back(id);
    }
  }
}

}  // namespace assay
