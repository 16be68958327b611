#include "cache/look_up/conditions.hpp"

#include "cache/rules/words.hpp"
#include "cache/stored.hpp"
#include "sandbox/addresses.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Whether a job that comes after this one may read the file. Nobody can say what an unobserved one reads.
bool may_be_read_later(const JobScope& scope, const Litter& litter, bool is_missing) {
  CacheContext& context = scope.context;
  for (JobIndex index = scope.index + 1; index < context.plan.jobs.size(); ++index) {
    const Job& later = context.plan.jobs[index];
    if (later.is_group() || !context.makers.needs(index, scope.job.name)) {
      continue;
    }
    if (!is_missing || !later.cache || !later.cache->observe || may_depend_on(context.store, later, litter.path)) {
      return true;
    }
  }
  return false;
}

void check_litter(const JobScope& scope, const Litter& litter, Differences& differences) {
  const FileStatus status = scope.disk.status(litter.path);
  if (litter.is_log || !may_be_read_later(scope, litter, !status.exists())) {
    return;
  }
  if (const FileState state = scope.disk.look(litter.path, status).state; state != litter.state) {
    differences.push_back(describe_change(litter.path, litter.state, state) + " since it left that for a later job");
  }
}

}  // namespace

Digest search_path_digest(const JobScope& scope) {
  return sha256(replaced(scope.search_path(), scope.context.plan.root, "<root>"));
}

Differences check_searches(const JobScope& scope, const std::vector<ProgramSearch>& searches) {
  Differences differences;
  const std::string text = searches.empty() ? "" : scope.search_path();
  for (const ProgramSearch& search : searches) {
    const std::vector<Fact> found = scope.context.programs.repeat(scope.disk, text, search);
    if (!search_holds(search, found)) {
      const bool is_named = !found.empty() && !found.front().path.empty();
      const char* otherwise = found.empty() ? "nothing" : "another program";
      differences.push_back(fmt::format("PATH now leads {} to {}", printable(search.name),
                                        is_named ? shown_path(found.front().path) : otherwise));
    }
  }
  return differences;
}

Differences check_conditions(const JobScope& scope, const Conditions& conditions) {
  CacheContext& context = scope.context;
  const Environment variables = context.variables.reaching(scope.job, conditions.names);
  Differences differences = compare_parts(conditions.variables, parts_of(scope.job, variables, context.plan.root));
  std::ranges::move(check_searches(scope, conditions.searches), std::back_inserter(differences));

  if (conditions.path_text ? conditions.path_text != search_path_digest(scope)
                           : !conditions.searches.empty() && has_relative_folder(scope.search_path())) {
    differences.emplace_back("the variable PATH changed");
  }

  for (const std::string& address : conditions.unanswered) {
    if (is_answered(address)) {
      differences.push_back(fmt::format("something now listens at {}, which it tried in vain", printable(address)));
    }
  }
  for (const Litter& litter : conditions.litter) {
    check_litter(scope, litter, differences);
  }
  return differences;
}

}  // namespace assay
