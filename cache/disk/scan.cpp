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

bool folders_stand(const Disk& disk, Scan& scan) {
  return std::ranges::all_of(scan.folders, [&](FolderStamp& folder) {
    folder.status = disk.status(folder.path);
    return folder.stamp == stamp_of(folder.status);
  });
}

/// Takes each file's status, and keeps its content if the stamp still fits. Says whether all did.
bool take_statuses(const Disk& disk, std::vector<FileSnapshot>& files) {
  std::atomic<bool> all_known = true;
  for_each_status(disk, files, [&](std::size_t at, const FileStatus& status) {
    FileSnapshot& file = files[at];
    file.status = status;
    file.is_read = file.stamp == stamp_of(status);
    if (!file.is_read) {
      all_known.store(false, std::memory_order_relaxed);
    }
  });
  return all_known;
}

void recall(std::vector<FileSnapshot>& files, const std::vector<FileSnapshot>& earlier) {
  auto known = earlier.begin();
  for (FileSnapshot& file : files) {
    while (known != earlier.end() && known->path < file.path) {
      ++known;
    }
    if (known != earlier.end() && known->path == file.path) {
      file = *known;
    }
  }
}

}  // namespace

Scan find_matches(const Disk& disk, const ScanRules& rules, Scan earlier) {
  const Digest rules_digest = digest_of(rules);
  Scan scan;

  if (earlier.rules == rules_digest && folders_stand(disk, earlier)) {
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

void read_contents(const Disk& disk, Scan& scan) {
  std::vector<FileSnapshot*> unread;
  std::uint64_t bytes = 0;
  for (FileSnapshot& file : scan.files) {
    if (!file.is_read) {
      unread.push_back(&file);
      bytes += file.status.size;
    }
  }

  const bool is_heavy = bytes > (8 << 20);
  parallel_for(unread.size(), is_heavy ? 1 : reads_per_thread, [&](std::size_t begin, std::size_t end) {
    for (FileSnapshot* file : std::span(unread).subspan(begin, end - begin)) {
      disk.read(*file);
    }
  });
}

Section section_of(const std::vector<FileSnapshot>& files) {
  Section section;
  section.facts.reserve(files.size());
  for (const FileSnapshot& file : files) {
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
