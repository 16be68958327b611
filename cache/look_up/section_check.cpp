#include "cache/look_up/section_check.hpp"

#include <algorithm>

#include "support/paths.hpp"

namespace assay {
namespace {

/// Which names count in a listing depends on the job's `cache.ignore`.
std::string stamps_memo_name(const JobScope& scope, const Digest& id, const Section& section) {
  Encoder name;
  name(std::string_view("section stamps"), scope.context.plan.root, id);
  for (const Glob& glob : scope.rules.ignore.globs()) {
    if (!section.listings.empty()) {
      name(glob.text(), scope.job.dir);
    }
  }
  return name.take();
}

void simulate_entries(const DryRunOverlay& overlay, const std::string& folder, std::vector<FolderEntry>& entries) {
  for (auto at = overlay.lower_bound(folder); at != overlay.end() && at->first.starts_with(folder); ++at) {
    if (parent_path(at->first) != folder) {
      continue;
    }

    const std::string name(file_name(at->first));
    std::erase_if(entries, [&](const FolderEntry& entry) { return entry.name == name; });
    if (at->second.kind != FileKind::missing) {
      entries.insert(std::ranges::lower_bound(entries, name, {}, &FolderEntry::name), {name, at->second.kind});
    }
  }
}

/// Whether a restore would leave nothing there that counts.
bool is_as_good_as_missing(const JobView& view, Siblings& siblings, const std::string& path, FileKind kind) {
  if (kind == FileKind::folder && view.scope.holds_only_tool_state(path)) {
    return true;
  }
  if (view.footprint.own(path) == nullptr) {
    return false;
  }
  if (kind != FileKind::folder) {
    return true;
  }

  const JobScope& scope = view.scope;
  return std::ranges::all_of(scope.entries_that_count(scope.context.places.absolute(path), scope.disk.list(path)),
                             [&](const FolderEntry& entry) {
                               const std::string below = join_path(path, entry.name);
                               return is_as_good_as_missing(view, siblings, below, entry.kind) || siblings.made(below);
                             });
}

class SectionCheck {
 public:
  SectionCheck(const JobView& view, const Section& section) : view_(view), scope_(view.scope), section_(section) {}

  SectionVerdict run(const Digest& id) {
    std::vector<Stamp> stamps = scope_.context.store.memo<std::vector<Stamp>>(stamps_memo_name(scope_, id, section_))
                                    .value_or(std::vector<Stamp>());
    stamps.resize(section_.facts.size() + section_.listings.size(), no_stamp);
    verdict_.items.resize(stamps.size());

    for_each_status(scope_.disk, section_.facts, [&](std::size_t at, const FileStatus& status) {
      verdict_.items[at] = check(section_.facts[at], status, stamps[at]);
    });
    for_each_status(scope_.disk, section_.listings, [&](std::size_t index, const FileStatus& status) {
      const std::size_t at = section_.facts.size() + index;
      verdict_.items[at] = check(section_.listings[index], status, stamps[at]);
    });

    if (!std::ranges::equal(verdict_.items, stamps, {}, &ItemVerdict::stamp)) {
      std::ranges::transform(verdict_.items, stamps.begin(), &ItemVerdict::stamp);
      remember_stamps(scope_, id, section_, stamps);
    }

    Differences& differences = verdict_.differences;
    std::ranges::sort(differences);
    differences.erase(std::ranges::unique(differences).begin(), differences.end());
    return std::move(verdict_);
  }

 private:
  void note(std::string difference) {
    const std::scoped_lock lock(mutex_);
    verdict_.differences.push_back(std::move(difference));
  }

  ItemVerdict compare(const Fact& fact, const FileState& state, Stamp stamp = no_stamp) {
    if (state == fact.state || state == fact.left) {
      return {.stamp = stamp};
    }

    // Of the two states that would do, the job's own is the one that the user last saw.
    const bool was_left = fact.left && fact.left->kind != FileKind::missing && state.kind != FileKind::missing;
    note(describe_change(fact.path, was_left ? *fact.left : fact.state, state));
    return {.holds = false, .is_gone = state.kind == FileKind::missing};
  }

  ItemVerdict check(const Fact& fact, const FileStatus& status, Stamp stamp) {
    if (fact.path.starts_with(upwards_mark)) {
      return check_upwards(fact);
    }
    if (const auto simulateed = scope_.context.overlay.find(fact.path); simulateed != scope_.context.overlay.end()) {
      return compare(fact, simulateed->second);
    }
    if (status.is_below_file && fact.state.kind == FileKind::missing) {
      note(fmt::format("a file is in the way of {}", shown_path(fact.path)));
      return {.holds = false};
    }
    if (status.exists() && is_discounted(fact, status)) {
      return compare(fact, {});
    }

    if (!has_content(status.kind)) {
      return compare(fact, state_of(fact.path, status));
    }
    if (stamp == stamp_of(status)) {
      return {.stamp = stamp};
    }
    if (fact.state.kind == FileKind::missing && !fact.left) {
      return compare(fact, {.kind = status.kind});
    }

    FileSnapshot file{.path = fact.path, .status = status};
    if (!scope_.disk.read_input(file) && file.state != fact.state) {
      scope_.disk.read(file);  // What the job itself writes counts whole.
    }
    return compare(fact, file.state, file.stamp);
  }

  [[nodiscard]] bool is_discounted(const Fact& fact, const FileStatus& status) const {
    const bool may_matter = status.kind == FileKind::folder ? fact.state.kind == FileKind::missing
                                                            : view_.footprint.own(fact.path) != nullptr;
    if (!may_matter || fact.left || find_by_path(view_.outputs, fact.path) != nullptr) {
      return false;
    }

    Siblings siblings(scope_);
    return is_as_good_as_missing(view_, siblings, fact.path, status.kind);
  }

  /// This checkout may lie deeper than the one that was recorded, and have more folders above it.
  ItemVerdict check_upwards(const Fact& fact) {
    std::string previous;
    for (std::string path = fact.path.substr(upwards_mark.size());; path.insert(0, "../")) {
      std::string absolute = scope_.context.places.absolute(path);
      if (absolute == previous) {
        return {};
      }

      const FileStatus status = status_of(absolute);
      if (status.kind != fact.state.kind) {
        note(describe_change(path, fact.state, {.kind = status.kind}));
        return {.holds = false};
      }
      previous = std::move(absolute);
    }
  }

  ItemVerdict check(const Listing& listing, const FileStatus& status, Stamp stamp) {
    if (stamp == stamp_of(status) && scope_.context.overlay.empty()) {
      return {.stamp = stamp};
    }

    const ListingVerdict verdict = check_listing(view_, listing, status);
    for (const auto& change : verdict.changes) {
      note(change.second);
    }
    return {.holds = verdict.changes.empty(),
            .is_gone = !verdict.changes.empty() && !status.exists(),
            .stamp = verdict.stamp};
  }

  const JobView& view_;
  const JobScope& scope_;
  const Section& section_;

  std::mutex mutex_;
  SectionVerdict verdict_;
};

}  // namespace

SectionVerdict check_section(const JobView& view, const Digest& id, const Section& section) {
  return SectionCheck(view, section).run(id);
}

ListingVerdict check_listing(const JobView& view, const Listing& listing, const FileStatus& status) {
  const JobScope& scope = view.scope;
  const Stamp stamp = lasting_stamp(status, wall_clock_ns());
  std::vector<FolderEntry> entries =
      status.kind == FileKind::folder ? scope.disk.list(listing.path) : std::vector<FolderEntry>();
  simulate_entries(scope.context.overlay, listing.path, entries);

  std::erase_if(entries,
                [&](const FolderEntry& entry) { return std::ranges::binary_search(listing.except, entry.name); });
  entries = scope.entries_that_count(scope.context.places.absolute(listing.path), std::move(entries));
  if (entries == listing.entries) {
    return {.stamp = stamp};
  }

  // Where the job went by a sibling's names, they all count.
  Siblings siblings(scope);
  const auto is_siblings = [&](const FolderEntry& entry) { return siblings.made(join_path(listing.path, entry.name)); };
  std::optional<bool> counts_siblings;

  std::erase_if(entries, [&](const FolderEntry& entry) {
    if (std::ranges::binary_search(listing.entries, entry)) {
      return false;
    }
    if (is_as_good_as_missing(view, siblings, join_path(listing.path, entry.name), entry.kind)) {
      return true;
    }
    if (!is_siblings(entry)) {
      return false;
    }

    if (!counts_siblings) {
      const bool is_made_by_job = find_by_path(view.outputs, listing.path) != nullptr;
      counts_siblings = (!is_made_by_job && !listing.path.empty() && siblings.made(listing.path)) ||
                        std::ranges::any_of(listing.entries, is_siblings);
    }
    return !*counts_siblings;
  });
  return {.changes = compare_entries(listing.path, listing.entries, entries)};
}

void remember_stamps(const JobScope& scope, const Digest& id, const Section& section,
                     const std::vector<Stamp>& stamps) {
  scope.context.store.note_memo(stamps_memo_name(scope, id, section), encode(stamps));
}

}  // namespace assay
