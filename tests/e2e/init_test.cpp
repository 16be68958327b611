// `assay init`: from the files that a project has to a configuration that runs.
#include <fmt/core.h>

#include <algorithm>

#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/harness/project.hpp"
#include "tests/jobs/configured_folder.hpp"

namespace assay::test {
namespace {

bool is_wholly_restored(const Finished& run) {
  const Json jobs = run.json()["jobs"];
  return !jobs.empty() && std::ranges::all_of(jobs, [](const Json& job) { return job["restored"] == true; });
}

void require_restored_on_second_run(const Project& project) {
  project.run();
  const Finished second = project.run();
  CAPTURE(second.out);
  REQUIRE(is_wholly_restored(second));
}

void write_typescript_package(const Project& project, const std::string& name, const Json& dependencies) {
  const Json manifest{
      {"name", "@acme/" + name},
      {"main", "dist/index.js"},
      {"scripts", {{"build", "tsc"}, {"lint", "eslint ."}, {"test", "node --test"}, {"dev", "tsc --watch"}}},
      {"dependencies", dependencies}};
  project.write("packages/" + name + "/package.json", manifest.dump());
  project.write("packages/" + name + "/tsconfig.json", R"({"include": ["src"], "compilerOptions":
      {"outDir": "dist", "declaration": true, "module": "node16", "lib": ["es5"], "types": [], "skipLibCheck": true}})");
  project.write("packages/" + name + "/index.test.js", R"(require("node:assert").ok(require("./dist").answer > 0);)");
  project.sh(fmt::format("mkdir -p node_modules/@acme && ln -s ../../packages/{} node_modules/@acme/", name));
}

void lay_out_turborepo(const Project& project) {
  project.write("package.json", R"({"workspaces": ["packages/*"], "packageManager": "npm@10.0.0",
                                    "scripts": {"build": "turbo run build", "format": "prettier --write ."}})");
  project.write("turbo.json", R"({
    "$schema": "https://turborepo.com/schema.json", // Comments are allowed here.
    "tasks": {
      "build": {"dependsOn": ["^build"], "outputs": ["dist/**"]},
      /* So are trailing commas. */
      "lint": {},
      "test": {"dependsOn": ["build"],},
      "dev": {"cache": false, "persistent": true}
    }})");
  project.write("eslint.config.js", R"(module.exports = [{ignores: ["**/dist"]}, {rules: {"no-unused-vars": 2}}];)");
  write_typescript_package(project, "lib", Json::object());
  write_typescript_package(project, "app", {{"@acme/lib", "*"}});
  project.write("packages/lib/src/index.ts", "export const answer: number = 42;\n");
  project.write("packages/app/src/index.ts", "export { answer } from '@acme/lib';\n");
  project.sh(fmt::format("mkdir node_modules/.bin && ln -s '{0}/.bin/tsc' '{0}/.bin/eslint' node_modules/.bin",
                         node_modules()));
  project.commit();
}

}  // namespace

TEST_CASE("a Turborepo workspace with real tools goes from init to a fully restored run") {
  const Project project;
  lay_out_turborepo(project);
  project.assay({"init"});
  require_restored_on_second_run(project);

  project.sh("rm -r packages/*/dist");
  CHECK(project.run({"test"}).job("@acme/app#test")["restored"] == true);
  CHECK(project.exists("packages/app/dist/index.js"));

  project.write("packages/lib/src/index.ts", "export const answer: number = 'wrong';\n");
  const Finished broken = project.run({"build"}, {.status = 1});
  CHECK(broken.job("@acme/lib#build")["problems"][0]["file"] == "packages/lib/src/index.ts");
}

TEST_CASE("init caches builds and checks, and never deploys, fixers or servers") {
  const Project project;
  project.write("package.json", R"({"scripts": {
    "//": "a comment", "prepare": "husky", "prebuild": "rm -rf dist", "build": "tsc", "build:dev": "tsc",
    "test": "jest", "test:watch": "jest", "test:snapshots": "jest -u", "format:check": "prettier --check .",
    "lint": "npm run tidy", "tidy": "eslint --fix .", "format": "dprint fmt", "start": "node .",
    "deploy": "./go", "build:site": "astro build", "postbuild:site": "gh-pages -d dist", "frobnicate": "x"}})");
  project.assay({"init"});

  const Workspace workspace = load_workspace(project.root());
  const auto names_where = [&](auto accepts) {
    std::vector<JobIndex> positions;
    for (JobIndex job = 0; job < workspace.jobs.size(); ++job) {
      positions.resize(positions.size() + (accepts(workspace.jobs[job]) ? 1 : 0), job);
    }
    return names_at(workspace.jobs, positions);
  };
  CHECK(names_where([](const Job& job) { return job.cache; }) == "build build:dev format:check test");
  CHECK(names_where([](const Job& job) { return job.service; }) == "start test:watch");
  CHECK(names_where([](const Job& job) { return !job.cache && !job.service; }) ==
        "build:site deploy format frobnicate lint test:snapshots tidy");
  CHECK(names_at(workspace.jobs, workspace.defaults) == "build format:check test");
}

TEST_CASE("init carries over turbo.json 1.x with its overrides, and names what it cannot") {
  const Project project;
  project.write("pnpm-workspace.yaml", "packages: ['p/*']");
  project.write("package.json", R"({"scripts": {"codegen": "gen"}})");
  project.write("turbo.json", R"({"globalDependencies": ["$OLD", ".env"], "remoteCache": {}, "pipeline": {
    "build": {"dependsOn": ["^build", "//#codegen", "$MODE"], "env": ["API_*", "!API_KEY"], "outputMode": "new-only"},
    "b#build": {"dependsOn": ["gone#build"]}, "//#codegen": {}, "release": {"dependsOn": ["build"]}}})");
  project.write("p/a/package.json",
                R"({"scripts": {"build": "next build", "release": "x"}, "dependencies": {"next": "1"}})");
  project.write("p/a/turbo.json", R"({"extends": ["//"], "pipeline": {"build": {"passThroughEnv": ["TOKEN"]}}})");
  project.write("p/b/package.json", R"({"scripts": {"build": "tsc"}, "dependencies": {"a": "*"}})");

  CHECK_THAT(project.assay({"init"}).out, Contains("`remoteCache`") && Contains("`outputMode`") &&
                                              Contains("`gone#build`") && Contains("exclusions") &&
                                              Contains("`release`"));

  const Workspace workspace = load_workspace(project.root());
  const CacheRules rules = job_named(workspace.jobs, "a#build").cache.value_or(CacheRules());
  CHECK(rules.env == Words{"OLD", "MODE", "API_*", "NEXT_PUBLIC_*"});
  CHECK(job_named(workspace.jobs, "b#build").cache.value_or(rules).env == Words{"OLD"});
  CHECK(rules.pass_env == Words{"TOKEN"});
  CHECK(needs_of(workspace, "a#build") == "codegen");
  CHECK(needs_of(workspace, "b#build").empty());
  CHECK_FALSE(job_named(workspace.jobs, "a#release").cache);
}

TEST_CASE("init makes CMake, Cargo and Python projects run and restore") {
  Project project;
  const Variables own = own_environment();
  project.env()["RUSTUP_HOME"] = own.contains("RUSTUP_HOME") ? own.at("RUSTUP_HOME") : own.at("HOME") + "/.rustup";
  project.write(".gitignore", "build\ntarget\nCargo.lock\n__pycache__\n");
  project.write(
      "CMakeLists.txt",
      "cmake_minimum_required(VERSION 3.16)\nproject(x NONE)\nenable_testing()\nadd_test(NAME t COMMAND true)\n");
  project.write("Cargo.toml", "[package]\nname = \"x\"\nversion = \"0.1.0\"\n");
  project.write("src/main.rs", "fn main() {}\n");
  project.write("pyproject.toml", "[project]\nname = \"x\"\n");
  project.write("tests/__init__.py");
  project.write("tests/helper.py");
  project.write("benches/nightly.rs", "#![feature(test)]\n");
  project.write("tests/test_x.py",
                "import unittest\nfrom . import helper\nclass T(unittest.TestCase):\n  def test_x(self): pass\n");
  project.assay({"init"});

  CHECK(project.assay({"list", "--names"}).out == "build\ncargo:build\ncargo:lint\ncargo:test\npython:test\ntest\n");
  require_restored_on_second_run(project);
}

TEST_CASE("init never overwrites a configuration, and writes none from a broken file") {
  const Project project;
  project.write("package.json", "{");
  CHECK_THAT(project.assay({"init"}, {.status = 2}).err, Contains("package.json:1:"));
  CHECK_FALSE(project.exists("assay.yml"));

  project.remove("package.json");
  const Json report = project.assay({"init", "--format", "json"}).json();
  CHECK(report["jobs"] == 0);
  CHECK_THAT(report["notes"].dump(), Contains("no job was found") && Contains("go.mod"));

  project.write("assay.yml", "# mine");
  CHECK_THAT(project.assay({"init"}, {.status = 2}).err, Contains("never overwrites"));
  CHECK(project.read("assay.yml") == "# mine");
}

TEST_CASE("init carries over the inputs that lie outside a package, at any depth") {
  const Project project;
  project.write("package.json", R"({"workspaces": ["top", "p/*"]})");
  project.write("turbo.json", R"({"globalDependencies": ["config/base.json"], "tasks": {"build": {},
    "test": {"inputs": ["$TURBO_DEFAULT$", "$TURBO_ROOT$/data/**", "!$TURBO_ROOT$/data/*.md"]}}})");
  for (const std::string folder : {"top", "p/deep"}) {
    project.write(folder + "/package.json", R"({"scripts": {"build": "true", "test": "true"}})");
  }
  project.assay({"init"});

  for (const Job& job : load_workspace(project.root()).jobs) {
    CAPTURE(job.name);
    const GlobSet inputs = job.cache.value_or(CacheRules()).inputs;
    CHECK(inputs.covers("config/base.json"));
    CHECK(inputs.covers("data/x.json") == job.name.ends_with("test"));
    CHECK_FALSE((inputs.covers("data/x.md") || inputs.covers("data/node_modules/x")));
  }
  require_restored_on_second_run(project);
}

TEST_CASE("init judges a script by each whole command") {
  const auto [script, is_cached] = GENERATE(table<std::string, bool>({
      {"tsc --noEmit -w", false},
      {"biome check --write=true .", false},
      {"gofmt -w .", false},
      {"prettier --log-level warn -w .", false},
      {"jest --ci -u", false},
      {"playwright test --update-snapshots", false},
      {"vitest --ui", false},
      {"docker buildx build --push .", false},
      {"docker buildx build -o type=image,push=true .", false},
      {"ruff format . && black .", false},
      {"ruff format --check . && black .", false},
      {"ruff format --check . && black --check .", true},
      {"tsc && grep -w x y", true},
      {"jest --watchAll=false | sort -u", true},
      {"vite build --mode dev", true},
  }));
  const Project project;
  project.write("package.json", Json{{"scripts", {{"check", script}}}}.dump());
  project.assay({"init"});

  CAPTURE(script);
  const Workspace workspace = load_workspace(project.root());
  CHECK(job_named(workspace.jobs, "check").cache.has_value() == is_cached);
  CHECK(workspace.defaults.empty() != is_cached);
}

TEST_CASE("init takes a formatter that only reports for a check") {
  const auto [script, is_cached] = GENERATE(table<std::string, bool>({{"prettier -c .", true},
                                                                      {"prettier --list-different .", true},
                                                                      {"biome format .", true},
                                                                      {"biome format --write .", false},
                                                                      {"prettier -l -w .", false}}));
  const Project project;
  project.write("package.json", Json{{"scripts", {{"format", script}}}}.dump());
  project.assay({"init"});

  CAPTURE(script);
  CHECK(job_named(load_workspace(project.root()).jobs, "format").cache.has_value() == is_cached);
}

TEST_CASE("init says each thing once, in a file that Prettier accepts") {
  const Project project;
  lay_out_turborepo(project);
  Json scripts{{"lint", "turbo run lint"}, {"test", "turbo run test"}};
  for (int number = 0; number < 16; ++number) {
    scripts[fmt::format("odd:{}", number)] = "true";
  }
  project.write("package.json", Json{{"workspaces", {"packages/*"}}, {"scripts", scripts}}.dump());
  project.write("turbo.json", Json{{"globalEnv", Words{std::string(50, 'A'), std::string(50, 'B')}},
                                   {"tasks", {{"build", Json::object()}}}}
                                  .dump());

  const std::string prettier = node_modules() + "/.bin/prettier";
  if (GENERATE(false, true)) {
    project.write(".prettierrc", R"({"singleQuote": true, "tabWidth": 4})");
    project.sh(fmt::format("ln -s '{}' node_modules/.bin", prettier));
  }

  CHECK_THAT(project.assay({"init"}).out, Contains("the root's `lint`, `test`, "));
  CHECK(project.sh("grep '#' assay.yml | sort | uniq -d").empty());
  project.sh(shell_quote(prettier) + " --check assay.yml");
}

TEST_CASE("init finds the usual commands of Make, Go, Maven and Gradle") {
  const auto [file, text, commands] = GENERATE(table<std::string, std::string, std::string>({
      {"Makefile", "CC := cc\n.PHONY: check\napp: a.o\n\t$(CC) -o $@\ncheck: \\\r\n app\r\n\t./app\r\n",
       "make;make check;"},
      {"Makefile", "help:\n\t@echo\nbuild:\n\tcc\nlint: tidy\ntidy:\n\t@clang-format -i *.c\ndeploy:\n\tscp",
       "make build;"},
      {"Makefile", ".DEFAULT_GOAL := deploy\ndeploy:\n\t./go\n", ""},
      {"go.mod", "module a", "go build -buildvcs=false -o /dev/null ./...;go vet ./...;go test ./...;"},
      {"pom.xml", "<project/>", "mvn --batch-mode verify;"},
      {"build.gradle.kts", "", "gradle --no-daemon build;"},
  }));
  const Project project;
  project.write(file, text);
  project.assay({"init"});

  std::map<std::string, std::string> by_name;
  for (const Job& job : load_workspace(project.root()).jobs) {
    by_name[job.name] = job.argv.back() + ';';
  }
  CHECK(by_name["build"] + by_name["lint"] + by_name["test"] == commands);
}

TEST_CASE("init names each root script that it drops, and blames turbo.json only for what it says") {
  const Project project;
  project.write("package.json", R"({"workspaces": ["p/*"], "scripts":
    {"build": "npm run build --workspaces && node bundle.js", "format": "prettier -w ."}})");
  project.write("p/a/package.json", R"({"scripts": {"build": "tsc"}})");
  project.write("turbo.json", R"({"tasks": {"build": {}}})");

  CHECK_THAT(project.assay({"init"}).out, Contains("the root's `build`") && !Contains("`format`"));
}

}  // namespace assay::test
