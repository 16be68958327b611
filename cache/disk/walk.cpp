#include "cache/disk/walk.hpp"

#include <algorithm>
#include <set>

#include "cache/refused.hpp"
#include "jobs/outputs.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// The walk for one glob.
class GlobWalk {
 public:
  GlobWalk(const Disk& disk, const ScanRules& rules, const Glob& glob, Scan& scan)
      : disk_(disk), rules_(rules), glob_(glob), scan_(scan) {}

  /// Returns how many files matched.
  std::size_t run() {
    for (const std::string& base : glob_.bases()) {
      if (!has_part(base, ".git") && !is_within(".assay", base)) {
        start_at(base);
      }
    }
    return matches_;
  }

 private:
  [[nodiscard]] bool for_outputs() const { return rules_.purpose == ScanRules::Purpose::outputs; }

  FileStatus mark(const std::string& path) {
    const FileStatus status = disk_.status(path);
    scan_.folders.push_back({path, lasting_stamp(status, started_ns_), status});
    return status;
  }

  void start_at(const std::string& base) {
    const FileStatus status = mark(base);
    if (for_outputs()) {
      refuse_links_above(base);
    }
    if (status.exists()) {
      visit(base, status.kind);
    }
  }

  /// Outputs behind a link lie somewhere else, where nothing is ours to empty or restore.
  void refuse_links_above(const std::string& base) {
    for (std::string folder(parent_path(base)); !folder.empty() && folder != "/"; folder = parent_path(folder)) {
      if (disk_.status(folder).kind == FileKind::link) {
        refuse_link(folder);
      }
    }
  }

  [[noreturn]] void refuse_link(const std::string& link) const {
    throw Refused(Refusal::unstorable_output, "its outputs {} lie behind the link {}; name their real place",
                  printable(glob_.text()), shown_path(link));
  }

  void visit(const std::string& path, FileKind kind) {
    const auto covers_it = [&](const GlobSet* globs) { return globs->covers(path); };
    const bool is_repository = for_outputs() && file_name(path) == ".git" && glob_.covers(parent_path(path));
    if (is_repository) {
      add(path);
    }
    if (disk_.places().is_hidden_from_globs(path) || std::ranges::any_of(rules_.except, covers_it) ||
        (for_outputs() && is_spared_package(*rules_.globs, path))) {
      return;
    }

    const bool matches = glob_.covers(path) && rules_.globs->covers(path);
    if (matches && (kind != FileKind::folder || for_outputs())) {
      add(path);
    }

    if (kind == FileKind::folder && leads_further(path)) {
      enter(path);
    } else if (kind == FileKind::link && !for_outputs() && (matches || leads_further(path))) {
      follow(path, matches);
    } else if (kind == FileKind::link && !matches && is_a_base(path)) {
      refuse_link(path);
    }
  }

  [[nodiscard]] bool is_a_base(const std::string& path) const {
    const std::vector<std::string> bases = glob_.bases();
    return for_outputs() && std::ranges::find(bases, path) != bases.end();
  }

  [[nodiscard]] bool leads_further(const std::string& path) const {
    return glob_.may_cover_below(path) && rules_.globs->may_cover_below(path);
  }

  void enter(const std::string& folder) {
    if (scan_.folders.back().path != folder) {
      mark(folder);
    }
    for (const FolderEntry& entry : disk_.list(folder)) {
      visit(join_path(folder, entry.name), entry.kind);
    }
  }

  /// What lies behind a link can change under any folder, so such a scan is never taken on trust.
  void follow(const std::string& link, bool matches) {
    scan_.folders.push_back({link, no_stamp, disk_.status(link)});
    const std::string target = real_path(disk_.places().absolute(link));
    const FileStatus status = status_of(target);

    if (status.kind == FileKind::folder) {
      if (leads_further(link) && followed_.emplace(status.device, status.inode).second) {
        enter(link);
      }
    } else if (matches && disk_.places().zone_of(target) != Zone::exempt) {
      const bool is_absolute = read_link(disk_.places().absolute(link)).starts_with('/');
      add(is_absolute && !is_within(disk_.places().root(), target) ? target : disk_.places().from_root(target));
    }
  }

  void add(const std::string& path) {
    if (++matches_ > rules_.limit) {
      throw Refused(Refusal::too_many_files, "{} matches more than {} files; narrow it, or raise cache.max_glob_files",
                    printable(glob_.text()), rules_.limit);
    }
    scan_.files.push_back({.path = path});
  }

  const Disk& disk_;
  const ScanRules& rules_;
  const Glob& glob_;
  Scan& scan_;
  std::int64_t started_ns_ = wall_clock_ns();
  std::size_t matches_ = 0;
  std::set<std::pair<std::uint64_t, std::uint64_t>> followed_;
};

}  // namespace

Scan walk_globs(const Disk& disk, const ScanRules& rules) {
  Scan scan;
  for (const Glob& glob : rules.globs->globs()) {
    if (!glob.excludes() && GlobWalk(disk, rules, glob, scan).run() == 0) {
      scan.unmatched.push_back(glob.text());
    }
  }

  if (!std::ranges::is_sorted(scan.files, {}, &FileSnapshot::path)) {
    std::ranges::sort(scan.files, {}, &FileSnapshot::path);
  }
  scan.files.erase(std::ranges::unique(scan.files, {}, &FileSnapshot::path).begin(), scan.files.end());
  return scan;
}

}  // namespace assay
