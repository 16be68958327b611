#include "cache/job_scope.hpp"

#include <algorithm>

#include "jobs/outputs.hpp"
#include "sandbox/environment.hpp"
#include "sandbox/program.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// A job with a very short timeout still has its programs read.
constexpr Duration least_time_limit = std::chrono::seconds(2);

std::string inputs_memo_name(const JobScope& scope) {
  return encode(std::string_view("declared inputs"), scope.context.plan.root, scope.job.name);
}

}  // namespace

JobScope::JobScope(CacheContext& shared, JobIndex at, const CacheRules& its_rules)
    : context(shared),
      index(at),
      job(shared.plan.jobs[at]),
      rules(its_rules),
      disk(shared.places, shared.store, shared.root.get(), shared.cancelled,
           job.timeout ? std::optional(std::max(*job.timeout, least_time_limit)) : std::nullopt) {}

bool JobScope::is_declared_output(std::string_view path) const {
  return rules.outputs && is_output(*rules.outputs, path);
}

bool JobScope::is_above_declared_outputs(std::string_view path) const {
  if (!rules.outputs || is_within(path, job.dir) || !rules.outputs->may_cover_below(path)) {
    return false;
  }

  return std::ranges::any_of(rules.outputs->globs(), [&](const Glob& glob) {
    return !glob.excludes() &&
           std::ranges::any_of(glob.bases(), [&](const auto& base) { return is_within(path, base); });
  });
}

bool JobScope::excludes(std::string_view path) const {
  return context.places.is_excluded(rules.ignore, job.dir, path);
}

bool JobScope::declares_outputs_in(std::string_view state) const {
  const auto folder = path_below(context.plan.root, state);
  return folder && rules.outputs && std::ranges::any_of(rules.outputs->globs(), [&](const Glob& glob) {
           return !glob.excludes() &&
                  std::ranges::any_of(glob.bases(), [&](const std::string& base) { return is_within(*folder, base); });
         });
}

Zone JobScope::zone_of(std::string_view path) const {
  const std::string_view state = context.places.tool_state_holding(path);
  return state.empty() || declares_outputs_in(state) ? context.places.zone_of(path) : Zone::exempt;
}

bool JobScope::holds_only_tool_state(const std::string& path) const {
  const std::string folder = context.places.absolute(path);
  if (!is_in_workspace(path) || !context.places.is_way_to_tool_state(folder)) {
    return false;
  }

  const std::vector<FolderEntry> entries = disk.list(path);
  return !entries.empty() && std::ranges::all_of(entries, [&](const FolderEntry& entry) {
    return zone_of(join_path(folder, entry.name)) == Zone::exempt;
  });
}

std::vector<FolderEntry> JobScope::entries_that_count(std::string_view folder, std::vector<FolderEntry> entries) const {
  const Places& places = context.places;
  const bool is_outside = !is_within(places.root(), folder);

  std::erase_if(entries, [&](const FolderEntry& entry) {
    const std::string path = join_path(folder, entry.name);
    return is_within(path, places.root()) || zone_of(path) == Zone::exempt || excludes(path) ||
           (is_outside && entry.kind == FileKind::folder && places.is_way_to_tool_state(path));
  });

  // In a linked work tree it is a file.
  for (FolderEntry& entry : entries) {
    if (entry.name == ".git") {
      entry.kind = FileKind::folder;
    }
  }
  return entries;
}

Scan JobScope::scan_inputs(Scan earlier) const {
  ScanRules scan_rules{
      .globs = &rules.inputs, .except = {&rules.ignore}, .limit = context.workspace.cache.max_glob_files};
  if (rules.outputs) {
    scan_rules.except.push_back(&*rules.outputs);
  }

  Scan scan = find_matches(disk, scan_rules, std::move(earlier));
  read_contents(disk, scan);
  return scan;
}

Scan JobScope::scan_outputs() const {
  if (!rules.outputs || rules.outputs->empty()) {
    return {.as_remembered = true};
  }

  const ScanRules scan_rules{
      .purpose = ScanRules::Purpose::outputs, .globs = &*rules.outputs, .except = {&rules.ignore}};
  return find_matches(disk, scan_rules, {});
}

Scan JobScope::recall_inputs() const {
  return rules.inputs.empty() ? Scan() : context.store.memo<Scan>(inputs_memo_name(*this)).value_or(Scan());
}

void JobScope::remember_inputs(Scan& scan) const {
  if (!std::exchange(scan.as_remembered, true) && !rules.inputs.empty()) {
    context.store.note_memo(inputs_memo_name(*this), encode(scan));
  }
}

void JobScope::find_search_path() {
  const auto path = context.caller.find("PATH");
  const Environment given = path == context.caller.end() ? Environment() : Environment{*path};
  search_path_ = search_path_of(run_environment(given, job, context.plan.root));
}

}  // namespace assay
