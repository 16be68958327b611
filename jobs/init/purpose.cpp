#include "jobs/init/purpose.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <span>

#include "jobs/glob.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

using ScriptWords = std::vector<std::string>;

constexpr std::string_view end_of_command = ";";

/// Each of these lists is entries with spaces between them. In an entry, `a+b` is `b` anywhere after `a` in the same
/// command, and `a>b` is `b` directly after `a`, since `vite build --mode dev` serves nothing.
constexpr std::string_view server_names = "dev start serve server watch preview storybook studio";
constexpr std::string_view server_words =
    "--watch --watchAll --watch-path* nodemon http-server live-server tsc+-w vue-tsc+-w rollup+-w webpack+-w babel+-w "
    "swc+-w mocha+-w ava+-w vite+-w vitest+-w sass+-w postcss+-w tailwindcss+-w vitest+--ui playwright+--ui "
    "playwright+--ui-* playwright>show-report esbuild+--serve* tsx>watch cargo>watch vitest>watch vitest>dev next>dev "
    "next>start vite>dev vite>serve vite>preview astro>dev nuxt>dev wrangler>dev storybook>dev webpack>serve "
    "webpack-dev-server react-scripts>start cypress>open";

constexpr std::string_view effect_names =
    "deploy publish release ship upload push sync migrate migration seed reset clean fix write update upgrade install "
    "setup bump version changeset notify audit";
constexpr std::string_view effect_words =
    "--fix --fix-only --write --apply --apply-unsafe --in-place --autocorrect* --update --updateSnapshot* "
    "--update-snapshot* --test-update-snapshots --snapshot-update --+-u jest+-u vitest+-u playwright+-u ava+-u "
    "prettier+-w gofmt+-w gofumpt+-w goimports+-w shfmt+-w buf+-w codespell+-w typos+-w clang-format*+-i autopep8+-i "
    "yapf+-i rubocop+-a rubocop+-A lint-staged deploy deploy.* publish publish.* --publish release.* semantic-release "
    "gh-pages vercel netlify push --push *,push *push=true* *type=registry* upload migrate s3 rsync scp ssh curl "
    "kubectl terraform audit";

/// These rewrite files unless the same command tells them only to report.
constexpr std::string_view rewriting_words =
    "black isort rustfmt ruff+format cargo+fmt go>fmt dprint+fmt deno>fmt mix>format dotnet>format dart>format "
    "taplo>fmt taplo>format sort-package-json";
constexpr std::string_view reporting_words = "--check --check-only --diff --verify-no-changes isort+-c";

/// These make a script that is named after formatting a check.
constexpr std::string_view format_checks =
    "--check --list-different prettier+-c prettier+-l biome+format biome+check biome+ci dprint+check";

constexpr std::string_view build_names = "build compile bundle generate codegen gen transpile";
constexpr std::string_view check_names =
    "test tests unit e2e spec coverage lint eslint stylelint check checks typecheck types tsc validate verify";

using CommandWords = std::span<const std::string>;

bool command_has(CommandWords command, std::string_view entry) {
  const auto fits = [](std::string_view word, std::string_view pattern) { return name_matches(pattern, word); };
  for (const std::string_view neighbours : split(entry, '+')) {
    const auto found = std::ranges::search(command, split(neighbours, '>'), fits);
    if (found.empty()) {
      return false;
    }
    command = {found.end(), command.end()};
  }
  return true;
}

bool any_command(CommandWords words, const auto& accepts) {
  while (!words.empty()) {
    const auto end = std::ranges::find(words, end_of_command);
    if (accepts(CommandWords(words.begin(), end))) {
      return true;
    }
    words = {end == words.end() ? end : std::next(end), words.end()};
  }
  return false;
}

bool command_mentions(CommandWords command, std::string_view list) {
  return std::ranges::any_of(split(list, ' '), [&](std::string_view entry) { return command_has(command, entry); });
}

bool mentions(const ScriptWords& words, std::string_view list) {
  return any_command(words, [&](CommandWords command) { return command_mentions(command, list); });
}

bool rewrites_files(CommandWords command) {
  return command_mentions(command, rewriting_words) && !command_mentions(command, reporting_words);
}

ScriptWords words_between(std::string text, std::string_view separators) {
  std::ranges::replace_if(text, [&](char letter) { return separators.find(letter) != std::string_view::npos; }, ' ');
  const std::vector<std::string_view> words = split(text, ' ');
  return {words.begin(), words.end()};
}

/// Each command is followed by `end_of_command`, and `--flag=true` is `--flag`.
ScriptWords words_of_script(std::string text) {
  constexpr std::string_view affirmation = "=true";
  std::ranges::replace_if(text, [](char letter) { return letter == '\n' || letter == '&' || letter == '|'; }, ';');

  ScriptWords words;
  for (const std::string_view command : split(text, ';')) {
    for (const std::string& word : words_between(std::string(command), "\t()'\"")) {
      words.push_back(word.substr(0, word.size() - (word.ends_with(affirmation) ? affirmation.size() : 0)));
    }
    words.emplace_back(end_of_command);
  }
  return words;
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

std::vector<std::string> command_words(std::string text) {
  ScriptWords words = words_of_script(std::move(text));
  std::ranges::for_each(words, [](std::string& word) { word = std::string(file_name(word)); });
  return words;
}

std::vector<std::string> script_words(const Value& scripts, std::string_view name) {
  ScriptWords words;
  std::vector<std::string> pending{std::string(name)};
  std::set<std::string> seen{pending.front()};

  while (!pending.empty()) {
    const std::string script = std::move(pending.back());
    pending.pop_back();
    const std::string text = std::string(scripts["pre" + script].typed()) + ';' + std::string(scripts[script].typed()) +
                             ';' + std::string(scripts["post" + script].typed());

    const ScriptWords own = words_of_script(text);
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
  if (mentions(words, effect_words) || any_command(words, rewrites_files)) {
    return ScriptPurpose::effect;
  }

  const bool only_reports = mentions(words_of_name(name), "format fmt prettier") && mentions(words, format_checks);
  return only_reports ? ScriptPurpose::check : named;
}

bool delegates(const std::vector<std::string>& words) {
  return mentions(words,
                  "assay turbo nx lerna --workspaces -ws --workspace --workspace=* --recursive pnpm+-r "
                  "npm+-w pnpm+--filter* pnpm+-F yarn+workspaces yarn+workspace");
}

std::vector<std::string> matchers_for(const std::vector<std::string>& words) {
  std::vector<std::string> matchers;
  if (mentions(words, "tsc vue-tsc")) {
    matchers.emplace_back("tsc");
  }
  if (mentions(words, "eslint")) {
    matchers.emplace_back("eslint-stylish");
  }
  if (mentions(words, "vitest")) {
    matchers.emplace_back("vitest");
  }
  return matchers;
}

}  // namespace assay
