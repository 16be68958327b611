#include "cache/disk/scan.hpp"

#include <algorithm>
#include <atomic>

#include "cache/disk/walk.hpp"
#include "support/parallel.hpp"

namespace assay {
namespace {

constexpr std::size_t reads_per_thread = 128;

Digest digest_of(const ScanRules& rules) {
  Encoder encoder;
  const auto add = [&](const GlobSet& globs) {
    encoder(globs.globs().size());
    for (const Glob& glob : globs.globs()) {
      encoder(glob.text(), glob.bases());
    }
  };

  encoder(rules.purpose, rules.limit);
  add(*rules.globs);
  for (const GlobSet* globs : rules.except) {
    add(*globs);
  }
  return sha256(encoder.take());
}

bool landmarks_stand(const Disk& disk, Scan& scan) {
  return std::ranges::all_of(scan.landmarks, [&](Landmark& landmark) {
    landmark.status = disk.status(landmark.path);
    return landmark.stamp == stamp_of(landmark.status);
  });
}

/// Takes each file's status, and keeps its content if the stamp still fits. Says whether all did.
bool take_statuses(const Disk& disk, std::vector<Seen>& files) {
  std::atomic<bool> all_known = true;
  for_each_status(disk, files, [&](std::size_t at, const FileStatus& status) {
    Seen& file = files[at];
    file.status = status;
    file.is_read = file.stamp == stamp_of(status);
    if (!file.is_read) {
      all_known.store(false, std::memory_order_relaxed);
    }
  });
  return all_known;
}

void recall(std::vector<Seen>& files, const std::vector<Seen>& earlier) {
  auto known = earlier.begin();
  for (Seen& file : files) {
    while (known != earlier.end() && known->path < file.path) {
      ++known;
    }
    if (known != earlier.end() && known->path == file.path) {
      file = *known;
    }
  }
}

}  // namespace

const Seen* Scan::find(std::string_view path) const {
  const auto found = std::ranges::lower_bound(files, path, std::less(), &Seen::path);
  return found != files.end() && found->path == path ? &*found : nullptr;
}

Scan find_matches(const Disk& disk, const ScanRules& rules, Scan earlier) {
  const Digest rules_digest = digest_of(rules);
  Scan scan;

  if (earlier.rules == rules_digest && landmarks_stand(disk, earlier)) {
    scan = std::move(earlier);
    scan.as_remembered = take_statuses(disk, scan.files);
  } else {
    scan = walk_globs(disk, rules);
    scan.rules = rules_digest;
    recall(scan.files, earlier.files);
    take_statuses(disk, scan.files);
  }

  if (!scan.as_remembered) {
    scan.section.reset();
  }
  return scan;
}

Scan find_paths(const Disk& disk, const std::vector<std::string>& paths, const Scan& earlier) {
  Scan scan;
  scan.files.reserve(paths.size());
  for (const std::string& path : paths) {
    scan.files.push_back({.path = path});
  }

  recall(scan.files, earlier.files);
  scan.as_remembered = take_statuses(disk, scan.files);
  return scan;
}

void read_contents(const Disk& disk, Scan& scan) {
  std::vector<Seen*> unread;
  std::uint64_t bytes = 0;
  for (Seen& file : scan.files) {
    if (!file.is_read) {
      unread.push_back(&file);
      bytes += file.status.size;
    }
  }

  const bool is_heavy = bytes > (8 << 20);
  parallel_for(unread.size(), is_heavy ? 1 : reads_per_thread, [&](std::size_t begin, std::size_t end) {
    for (Seen* file : std::span(unread).subspan(begin, end - begin)) {
      disk.read(*file);
    }
  });
}

Section section_of(const std::vector<Seen>& files) {
  Section section;
  section.facts.reserve(files.size());
  for (const Seen& file : files) {
    section.facts.push_back({file.path, file.state});
  }
  return section;
}

Digest identify(Scan& scan) {
  if (!scan.section) {
    scan.section = sha256(encode(section_of(scan.files)));
    scan.as_remembered = false;
  }
  return *scan.section;
}

}  // namespace assay
