#include "cache/look_up/manifest_check.hpp"

#include <algorithm>

#include "cache/look_up/time_order.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

std::string stamps_memo_name(const CacheContext& context, const Digest& section) {
  return encode(std::string_view("stamps"), context.plan.root, section);
}

/// A check of one section, which reads only the files whose stamps have moved.
class SectionCheck {
 public:
  SectionCheck(const Subject& subject, const Digest& id, Section section)
      : subject_(subject),
        context_(subject.context),
        id_(id),
        section_(std::move(section)),
        remembered_(
            context_.store.memo<std::vector<Stamp>>(stamps_memo_name(context_, id)).value_or(std::vector<Stamp>())) {
    remembered_.resize(section_.facts.size() + section_.listings.size(), no_stamp);
    stamps_ = remembered_;
  }

  Differences run() {
    for_each_status(subject_.disk, section_.facts, [this](std::size_t at, const FileStatus& status) {
      check(section_.facts[at], status, stamps_[at]);
    });
    for_each_status(subject_.disk, section_.listings, [this](std::size_t at, const FileStatus& status) {
      check(section_.listings[at], status, stamps_[section_.facts.size() + at]);
    });

    if (stamps_ != remembered_) {
      remember_stamps(context_, id_, stamps_);
    }
    std::ranges::sort(differences_);
    differences_.erase(std::ranges::unique(differences_).begin(), differences_.end());
    return std::move(differences_);
  }

 private:
  void note(std::string difference) {
    const std::scoped_lock lock(mutex_);
    differences_.push_back(std::move(difference));
  }

  bool accept(const Fact& fact, const FileState& state) {
    const bool holds = state == fact.state || state == fact.left;
    if (!holds) {
      // Of the two states that would do, the job's own is the one that the user last saw.
      const bool was_left = fact.left && fact.left->kind != FileKind::missing && state.kind != FileKind::missing;
      note(describe_change(fact.path, was_left ? *fact.left : fact.state, state));
    }
    return holds;
  }

  void check(const Fact& fact, const FileStatus& status, Stamp& stamp) {
    if (fact.path.starts_with(upwards_mark)) {
      check_upwards(fact);
      return;
    }
    if (const auto pretended = context_.pretence.find(fact.path); pretended != context_.pretence.end()) {
      accept(fact, pretended->second);
      return;
    }

    if (status.kind != FileKind::file && status.kind != FileKind::link) {
      accept(fact, Disk::state_of(fact.path, status));
    } else if (stamp != stamp_of(status)) {
      const Seen seen = subject_.disk.look(fact.path, status);
      stamp = accept(fact, seen.state) ? seen.stamp : no_stamp;
    }
  }

  /// This checkout may lie deeper than the one that was recorded, and have more folders above it.
  void check_upwards(const Fact& fact) {
    std::string previous;
    for (std::string path = fact.path.substr(upwards_mark.size());; path.insert(0, "../")) {
      std::string absolute = context_.places.absolute(path);
      if (absolute == previous) {
        return;
      }

      const FileStatus status = status_of(absolute);
      if (status.kind != fact.state.kind) {
        note(describe_change(path, fact.state, {.kind = status.kind}));
      }
      previous = std::move(absolute);
    }
  }

  void check(const Listing& listing, const FileStatus& status, Stamp& stamp) {
    if (stamp == stamp_of(status) && context_.pretence.empty()) {
      return;
    }

    const Stamp lasting = lasting_stamp(status, wall_clock_ns());
    const auto changes = compare_entries(listing.path, listing.entries, current_entries(subject_, listing, status));
    stamp = changes.empty() ? lasting : no_stamp;
    for (const auto& change : changes) {
      note(change.second);
    }
  }

  const Subject& subject_;
  const CacheContext& context_;
  Digest id_;
  Section section_;
  std::vector<Stamp> remembered_;
  std::vector<Stamp> stamps_;

  std::mutex mutex_;
  Differences differences_;
};

Differences check_section(const Subject& subject, const Digest& id) {
  const auto bytes = subject.context.store.encoded_section(id);
  if (!bytes) {
    return {"its entry was evicted"};
  }
  return SectionCheck(subject, id, decode<Section>(*bytes)).run();
}

Differences check_shared_section(const Subject& subject, const Digest& id) {
  Differences differences;
  const bool holds = subject.context.section_verdicts.get(id, [&] {
    differences = check_section(subject, id);
    return differences.empty();
  });
  return holds || !differences.empty() ? differences : check_section(subject, id);
}

Differences check_circumstances(const Subject& subject, const Entry& entry) {
  const Manifest& manifest = entry.manifest;
  Differences differences;

  if (!manifest.bound_root.empty() && manifest.bound_root != subject.context.plan.root) {
    differences.push_back(
        fmt::format("its result holds the path of another checkout, {}", printable(manifest.bound_root)));
  }
  if (manifest.for_terminal && subject.context.options.exact_logs) {
    differences.emplace_back("its log was coloured for a terminal");
  }
  if (subject.job.timeout && entry.duration > *subject.job.timeout) {
    differences.emplace_back("it took longer than its timeout now allows");
  }
  return differences;
}

bool times_hold(const Subject& subject, const TimeOrder& times) {
  if (times.files.empty()) {
    return true;
  }

  const Digest order =
      time_order_of(times.files, [&](std::size_t at) { return subject.disk.status(times.files[at].path); });
  return order == times.found || order == times.left;
}

void pretend_entries(const Pretence& pretence, const std::string& folder, std::vector<FolderEntry>& entries) {
  for (auto at = pretence.lower_bound(folder); at != pretence.end() && at->first.starts_with(folder); ++at) {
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

}  // namespace

std::vector<FolderEntry> current_entries(const Subject& subject, const Listing& listing, const FileStatus& status) {
  std::vector<FolderEntry> entries;
  if (status.kind == FileKind::folder) {
    entries = subject.disk.list(listing.path);
  }
  pretend_entries(subject.context.pretence, listing.path, entries);

  std::erase_if(entries,
                [&](const FolderEntry& entry) { return std::ranges::binary_search(listing.except, entry.name); });
  return subject.entries_that_count(subject.context.places.absolute(listing.path), std::move(entries));
}

Differences check_manifest(const Subject& subject, const Entry& entry, Effort effort) {
  Differences differences = check_circumstances(subject, entry);
  const std::vector<Digest>& sections = entry.manifest.sections;

  for (std::size_t at = 0; at < sections.size(); ++at) {
    if (!differences.empty() && effort == Effort::first_differences) {
      break;
    }
    const Differences more =
        at == 0 ? check_section(subject, sections[at]) : check_shared_section(subject, sections[at]);
    differences.insert(differences.end(), more.begin(), more.end());
  }

  if (differences.empty() && !times_hold(subject, entry.manifest.times)) {
    differences.emplace_back("it compares the times of files, and their order changed");
  }
  return differences;
}

void remember_stamps(const CacheContext& context, const Digest& section, const std::vector<Stamp>& stamps) {
  context.store.note_memo(stamps_memo_name(context, section), encode(stamps));
}

}  // namespace assay
