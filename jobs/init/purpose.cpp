#include "jobs/init/purpose.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "jobs/glob.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

using ScriptWords = std::vector<std::string>;

/// Each of these lists is words with spaces between them. In a word, `+` joins two that follow each other.
constexpr std::string_view server_names = "dev start serve server watch preview storybook studio";
constexpr std::string_view server_words =
    "--watch --watch=true --watchAll --watchAll=true nodemon http-server live-server tsc+-w rollup+-c+-w tsx+watch "
    "vitest+watch next+dev next+start vite+dev vite+serve vite+preview astro+dev nuxt+dev wrangler+dev storybook+dev "
    "webpack+serve webpack-dev-server react-scripts+start cypress+open";

constexpr std::string_view effect_names =
    "deploy publish release ship upload push sync migrate migration seed reset clean fix write update upgrade install "
    "setup bump version changeset notify audit";
constexpr std::string_view effect_words =
    "--fix --write --apply --apply-unsafe --updateSnapshot --update jest+-u vitest+-u prettier+-w deploy deploy.* "
    "publish publish.* release.* semantic-release gh-pages vercel netlify push upload migrate s3 rsync scp ssh curl "
    "kubectl terraform audit";

constexpr std::string_view build_names = "build compile bundle generate codegen gen transpile";
constexpr std::string_view check_names =
    "test tests unit e2e spec coverage lint eslint stylelint check checks typecheck types tsc validate verify";

bool mentions(const ScriptWords& words, std::string_view list) {
  return std::ranges::any_of(split(list, ' '), [&](std::string_view entry) {
    const auto fits = [](std::string_view word, std::string_view pattern) { return name_matches(pattern, word); };
    return !std::ranges::search(words, split(entry, '+'), fits).empty();
  });
}

ScriptWords words_between(std::string text, std::string_view separators) {
  std::ranges::replace_if(text, [&](char letter) { return separators.find(letter) != std::string_view::npos; }, ' ');
  const std::vector<std::string_view> words = split(text, ' ');
  return {words.begin(), words.end()};
}

/// "test:watchAll" gives "test", "watch" and "all".
ScriptWords words_of_name(std::string_view name) {
  std::string spaced;
  for (const char letter : name) {
    const auto lower = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    spaced += lower == letter ? std::string{letter} : std::string{' ', lower};
  }
  return words_between(spaced, ":-_./");
}

ScriptPurpose purpose_by_name(const ScriptWords& name) {
  if (mentions(name, effect_names)) {
    return ScriptPurpose::effect;
  }
  // `build:dev` and `test:server` end, and `build:watch` and `dev:test` do not.
  if (!name.empty() &&
      (mentions(name, "watch") || (mentions({name.front()}, server_names) && !mentions(name, "build")))) {
    return ScriptPurpose::server;
  }
  if (mentions(name, check_names)) {
    return ScriptPurpose::check;
  }
  if (mentions(name, "format fmt prettier")) {
    return ScriptPurpose::effect;
  }
  return mentions(name, build_names) ? ScriptPurpose::build : ScriptPurpose::unknown;
}

}  // namespace

std::vector<std::string> script_words(const Value& scripts, std::string_view name) {
  ScriptWords words;
  std::vector<std::string> pending{std::string(name)};
  std::set<std::string> seen{pending.front()};

  while (!pending.empty()) {
    const std::string script = std::move(pending.back());
    pending.pop_back();
    const std::string text = std::string(scripts["pre" + script].typed()) + ';' + std::string(scripts[script].typed()) +
                             ';' + std::string(scripts["post" + script].typed());

    const ScriptWords own = words_between(text, "\t\n;&|()'\"");
    const bool runs_scripts = mentions(own, "npm pnpm yarn bun run-s run-p npm-run-all node+--run");
    for (const std::string& word : own) {
      words.emplace_back(file_name(word));
      for (const Value& other : runs_scripts ? scripts.children() : std::vector<Value>()) {
        if (name_matches(word, other.key()) && seen.emplace(other.key()).second) {
          pending.emplace_back(other.key());
        }
      }
    }
  }
  return words;
}

ScriptPurpose purpose_of(std::string_view name, const std::vector<std::string>& words) {
  const ScriptPurpose named = purpose_by_name(words_of_name(name));
  if (named == ScriptPurpose::server || mentions(words, server_words)) {
    return ScriptPurpose::server;
  }
  if (mentions(words, effect_words)) {
    return ScriptPurpose::effect;
  }

  const bool only_reports = mentions(words_of_name(name), "format fmt prettier") && mentions(words, "--check");
  return only_reports ? ScriptPurpose::check : named;
}

bool delegates(const std::vector<std::string>& words) {
  return mentions(words,
                  "assay turbo nx lerna --workspaces -ws --workspace --workspace=* --recursive pnpm+-r "
                  "pnpm+run+-r pnpm+--filter* pnpm+-F yarn+workspaces yarn+workspace");
}

std::vector<std::string> matchers_for(const std::vector<std::string>& words) {
  std::vector<std::string> matchers;
  if (mentions(words, "tsc vue-tsc")) {
    matchers.emplace_back("tsc");
  }
  if (mentions(words, "eslint")) {
    matchers.emplace_back("eslint-stylish");
  }
  return matchers;
}

}  // namespace assay
