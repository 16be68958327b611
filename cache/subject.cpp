#include "cache/subject.hpp"

#include <algorithm>

#include "jobs/outputs.hpp"
#include "support/paths.hpp"

namespace assay {

bool Subject::is_declared_output(std::string_view path) const {
  return rules.outputs && is_output(*rules.outputs, path);
}

bool Subject::is_above_declared_outputs(std::string_view path) const {
  if (!rules.outputs || is_within(path, job.dir) || !rules.outputs->may_cover_below(path)) {
    return false;
  }

  return std::ranges::any_of(rules.outputs->globs(), [&](const Glob& glob) {
    return !glob.excludes() &&
           std::ranges::any_of(glob.bases(), [&](const auto& base) { return is_within(path, base); });
  });
}

bool Subject::ignores(std::string_view path) const {
  if (rules.ignore.empty()) {
    return false;
  }

  // A glob that starts with `~/` was joined to the job's folder like any other.
  const auto in_home = context.places.from_home(path);
  return rules.ignore.covers(context.places.from_root(path)) || rules.ignore.covers(path) ||
         (in_home && rules.ignore.covers(join_path(job.dir, join_path("~", *in_home))));
}

std::vector<FolderEntry> Subject::entries_that_count(std::string_view folder, std::vector<FolderEntry> entries) const {
  const Places& places = context.places;
  const bool folder_is_exempt = places.zone_of(folder) == Zone::exempt;

  std::erase_if(entries, [&](const FolderEntry& entry) {
    const std::string path = join_path(folder, entry.name);
    const auto from_root = path_below(places.root(), path);
    const bool leads_to_root = is_within(path, places.root());
    return leads_to_root || (!folder_is_exempt && places.zone_of(path) == Zone::exempt) || ignores(path) ||
           (from_root && is_declared_output(*from_root));
  });

  // In a linked work tree it is a file.
  for (FolderEntry& entry : entries) {
    if (entry.name == ".git") {
      entry.kind = FileKind::folder;
    }
  }
  return entries;
}

Scan Subject::scan_inputs(Scan earlier) const {
  ScanRules scan_rules{
      .globs = &rules.inputs, .except = {&rules.ignore}, .limit = context.workspace.cache.max_glob_files};
  if (rules.outputs) {
    scan_rules.except.push_back(&*rules.outputs);
  }

  Scan scan = find_matches(disk, scan_rules, std::move(earlier));
  read_contents(disk, scan);
  return scan;
}

Scan Subject::scan_outputs() const {
  if (!rules.outputs || rules.outputs->empty()) {
    return {.as_remembered = true};
  }

  const ScanRules scan_rules{
      .purpose = ScanRules::Purpose::outputs, .globs = &*rules.outputs, .except = {&rules.ignore}};
  return find_matches(disk, scan_rules, recall(Side::outputs));
}

std::string Subject::memo_name(Side side) const {
  return encode(std::string_view("scan"), side, context.plan.root, job.name);
}

Scan Subject::recall(Side side) const {
  return context.store.memo<Scan>(memo_name(side)).value_or(Scan());
}

void Subject::remember(Side side, Scan& scan) const {
  if (!std::exchange(scan.as_remembered, true)) {
    context.store.note_memo(memo_name(side), encode(scan));
  }
}

}  // namespace assay
