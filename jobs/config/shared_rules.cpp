#include "jobs/config/shared_rules.hpp"

#include "jobs/syntax/sections.hpp"
#include "jobs/wildcards.hpp"

namespace assay {
namespace {

/// With their braces expanded, since each alternative may start somewhere else, as in `{tmp,~/.tool}`.
std::vector<std::string> read_shared_globs(const Value& list) {
  const GlobSet globs = read_globs(list, "");

  std::vector<std::string> texts;
  for (const Glob& glob : globs.globs()) {
    const std::string mark = glob.excludes() ? "!" : "";
    for (const std::string& choice : expand_braces(glob.text().substr(mark.size()))) {
      if (!choice.empty()) {
        texts.push_back(fmt::format("{}{}{}", mark, choice.starts_with('!') ? "\\" : "", choice));
      }
    }
  }
  return texts;
}

GlobSet with_shared_globs(const std::vector<std::string>& shared, const GlobSet& own, const std::string& dir) {
  GlobSet all;
  for (const std::string& text : shared) {
    all.add(Glob(glob_seen_from(dir, text), dir));
  }
  for (const Glob& glob : own.globs()) {
    all.add(glob);
  }
  return all;
}

}  // namespace

void add_shared_cache_rules(const Value& section, std::vector<Draft>& drafts) {
  const std::vector<std::string> ignore = read_shared_globs(section["ignore"]);
  const std::vector<std::string> env = read_variable_patterns(section["env"], Exclusions::allowed);
  const std::vector<std::string> pass_env = read_variable_patterns(section["pass_env"], Exclusions::allowed);

  for (Draft& draft : drafts) {
    if (draft.cache) {
      CacheRules& rules = *draft.cache;
      rules.ignore = with_shared_globs(ignore, rules.ignore, draft.dir);
      rules.env.insert(rules.env.begin(), env.begin(), env.end());
      rules.pass_env.insert(rules.pass_env.begin(), pass_env.begin(), pass_env.end());
    }
  }
}

}  // namespace assay
