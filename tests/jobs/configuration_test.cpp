// Reading a configuration: every key, every way of saving it, and every kind of mistake.
#include <fmt/core.h>

#include "tests/harness/project.hpp"
#include "tests/jobs/configured_folder.hpp"

namespace assay::test {

TEST_CASE("every key of a configuration reaches the workspace") {
  using std::chrono::minutes;
  const Workspace workspace = ConfiguredFolder().load(R"(
version: 1
default: [test]
cache: {dir: ./tmp/cache/, max_size: 1.5 GiB, max_entries: 7, max_glob_files: 9}
jobs:
  test: {run: jest, needs: [build, db, build], retries: 1, cpus: 2, locks: [port], problems: [tsc]}
  build:
    argv: [tsc, ""]
    dir: packages/./core/
    env: {A: 1.10, B: no, C: null, D: }
    timeout: 1h30m
    cache:
      inputs: ["../x/**"]
      outputs: []
      ignore: [tmp]
      env: ["VITE_*"]
      pass_env: [TOKEN]
      tools: [[node, --version]]
      network: true
      observe: false
  db: {run: postgres, service: {ready: {port: 5432}, timeout: 2m}}
  all: {needs: [test]}
profiles:
  ci:
    executor: docker
    image: debian
    checks:
      unit: {run: make, needs: [install], cacheable: true}
      install: {argv: [npm, ci]}
)");

  CHECK(workspace.cache.dir == "tmp/cache");
  CHECK(workspace.cache.max_size == 1'610'612'736);
  CHECK(workspace.cache.max_entries == 7);
  CHECK(workspace.cache.max_glob_files == 9);
  CHECK(names_at(workspace.jobs, workspace.defaults) == "test");

  const Job& test = workspace.jobs.at(2);
  CHECK(test.argv == Arguments{"/bin/sh", "-c", "jest"});
  CHECK(needs_of(workspace, "test") == "build db");
  CHECK((test.retries == 1 && test.cpus == 2 && test.locks.size() == 1 && test.problems.size() == 1 && !test.cache));

  const Job& build = job_named(workspace.jobs, "build");
  const CacheRules rules = build.cache.value_or(CacheRules());
  CHECK(build.argv == Arguments{"tsc", ""});
  CHECK(build.dir == "packages/core");
  CHECK(build.env == Environment{{"A", "1.10"}, {"B", "no"}, {"C", "null"}, {"D", ""}});
  CHECK(build.timeout == minutes(90));
  CHECK((rules.inputs.covers("packages/x/y") && rules.ignore.covers("packages/core/tmp")));
  CHECK((rules.outputs && rules.outputs->empty() && rules.network && !rules.observe));
  CHECK((rules.env == Arguments{"VITE_*"} && rules.pass_env == Arguments{"TOKEN"}));
  CHECK(rules.tools == std::vector<Arguments>{{"node", "--version"}});

  const Service service = job_named(workspace.jobs, "db").service.value_or(Service());
  CHECK((std::get<ReadyPort>(service.ready).number == 5432 && service.timeout == minutes(2)));
  CHECK(job_named(workspace.jobs, "all").is_group());

  const Profile& profile = workspace.profiles.at("ci");
  CHECK((profile.executor == "docker" && profile.image == "debian"));
  CHECK((!profile.checks.at(0).cacheable && profile.checks.at(1).cacheable));
}

TEST_CASE("the lists of the top-level cache add to every cached job's") {
  const ConfiguredFolder folder;
  folder.write("p/a/package.json", R"({"name": "a"})");
  const Workspace workspace = folder.load(R"(
cache:
  ignore: [logs, "!logs/kept", "**/*.pid", "{/var/tool,~/.tool}"]
  env: ["SITE_*", "!SITE_BUILD_*"]
  pass_env: [TOKEN]
jobs:
  plain: {run: a}
  root: {run: a, cache: {max_age: 7d}}
packages:
  from: [p/*]
  jobs:
    build: {run: a, cache: {ignore: [tmp], env: [MODE], pass_env: ["!TOKEN"]}}
)");
  CHECK_FALSE(job_named(workspace.jobs, "plain").cache);

  const CacheRules root = job_named(workspace.jobs, "root").cache.value_or(CacheRules());
  CHECK(root.max_age == std::chrono::days(7));
  CHECK(root.env == Arguments{"SITE_*", "!SITE_BUILD_*"});
  CHECK_FALSE(root.lists_own_env);
  CHECK((root.ignore.covers("logs/x") && root.ignore.covers("~/.tool/x")));

  const CacheRules build = job_named(workspace.jobs, "a#build").cache.value_or(CacheRules());
  CHECK(build.env == Arguments{"SITE_*", "!SITE_BUILD_*", "MODE"});
  CHECK(build.pass_env == Arguments{"TOKEN", "!TOKEN"});
  CHECK(build.lists_own_env);
  for (const char* path : {"logs/x", "other/x.pid", "/var/tool/x", "p/a/~/.tool/x", "p/a/tmp"}) {
    CAPTURE(path);
    CHECK(build.ignore.covers(path));
  }
  CHECK_FALSE((build.ignore.covers("logs/kept") || build.ignore.covers("p/a/logs") || build.ignore.covers("tmp")));
}

TEST_CASE("an input may lie in the home folder") {
  const Project project;
  project.write(project.home() + "/.tool/a.conf", "one");
  project.configure_build("true", R"({inputs: ["~/.tool/*.conf"]})");
  project.warm_up();

  project.write(project.home() + "/.tool/a.conf", "two");
  CHECK_FALSE(project.restored());
}

TEST_CASE("mistakes come together, each with its line, a caret and a hint") {
  CHECK(
      ConfiguredFolder().mistakes("jobs:\r\n  büild: {run: é, chache: true}\r\n  test: {run: x, needs: [büidl]}\r\n") ==
      "the configuration has 2 mistakes\n\n"
      "assay.yml:2:19: unknown key `chache`\n"
      "    2 |   büild: {run: é, chache: true}\n"
      "      |                   ^ did you mean `cache`?\n\n"
      "assay.yml:3:26: there is no job `büidl`\n"
      "    3 |   test: {run: x, needs: [büidl]}\n"
      "      |                          ^ did you mean `büild`?");
}

TEST_CASE("each mistake in a job names its cause") {
  const auto [job, cause] = GENERATE(table<std::string, std::string>({
      {"make", "a command goes under `run`"},
      {"{cache: true}", "has no command"},
      {"{needs: [], timeout: 1s}", "has no command"},
      {"{run: a, argv: [b]}", "exclude each other"},
      {"{run: a, run: b}", "duplicate key `run`"},
      {"{run: [ -f x ]}", "put quotes around"},
      {"{run: ! grep x}", "leading `!`"},
      {"{run: ''}", "empty text"},
      {R"({run: "a\0b"})", "NUL"},
      {"{argv: []}", "at least its program"},
      {"{run: a, needs: b}", "must be a list"},
      {"{run: a, needs: [a]}", "cycle: a -> a"},
      {"{run: a, needs: [^a]}", "in no package"},
      {"{run: a, dir: ../x}", "inside the workspace"},
      {"{run: a, timeout: 30}", "with its unit"},
      {"{run: a, timeout: 99999999999999h}", "with its unit"},
      {"{run: a, cpus: 0}", "from 1 to"},
      {"{run: a, retries: -1}", "from 0 to"},
      {"{run: a, cache: yes}", "true or false"},
      {"{run: a, outputs: [x]}", "under the job's `cache`"},
      {"{run: a, env: {A=b: c}}", "cannot name a variable"},
      {"{run: a, cache: {env: [$A]}}", "cannot name a variable"},
      {"{run: a, cache: {env: ['!']}}", "cannot name a variable"},
      {"{run: a, cache: {max_age: 7}}", "with its unit"},
      {"{run: a, cache: {inputs: [*.c]}}", "put quotes around"},
      {"{run: a, cache: {inputs: [!**/*.md]}}", "put quotes around"},
      {"{run: a, cache: {inputs: ['a[']}}", "never closed"},
      {"{run: a, cache: {tools: [node, -v]}}", "a list of its own"},
      {"{run: a, cache: {observe: false}}", "needs `inputs`"},
      {"{run: a, cache: true, service: true}", "a service is never cached"},
      {"{run: a, cache: true, problems: [$tsc-watch]}", "`background` watcher"},
      {"{run: a, cache: true, problems: [{base: tsc, background: {}}]}", "`background` watcher"},
      {"{run: a, service: {ready: {port: 70000}}}", "from 1 to 65535"},
      {"{run: a, service: {ready: {port: 1, log: x}}}", "exclude each other"},
      {"{run: a, service: {ready: {log: '('}}}", "parenthesis"},
      {"{run: a, problems: [gc]}", "did you mean `gcc`?"},
      {"{run: a, problems: [{pattern: {regexp: '('}}]}", "parenthesis"},
      {"{script: build}", "package.json has no script `build`"},
  }));
  CAPTURE(job);
  CHECK_THAT(ConfiguredFolder().mistakes("jobs:\n  a: " + job), Contains("assay.yml:2:") && Contains(cause));
}

TEST_CASE("each mistake outside the jobs names its cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"version: 2", "a newer Assay"},
      {"- a", "the file must be a map"},
      {"default: [x]", "there is no job `x`"},
      {"cache: {dir: ..}", "cannot hold the workspace"},
      {"cache: {max_size: lots}", "as in 500MB"},
      {"jobs: {'a*': {run: x}}", "cannot name a job"},
      {"jobs: {a: {needs: [b]}, b: {needs: [c]}, c: {needs: [b]}}", "cycle: b -> c -> b"},
      {"profiles: {p: {executor: docker, checks: {a: {run: x}}}}", "needs an `image`"},
      {"profiles: {p: {checks: {a: {run: x, cache: true}}}}", "`cacheable: true`"},
      {"profiles: {p: {checks: {}}}", "has no checks"},
      {"jobs:\n\ta: {run: x}", "never with tabs"},
      {"jobs:\n  a:\n    run: echo a: b", "holds `: `"},
      {"jobs: {}\n---\njobs: {}", "a second YAML document"},
      {"# caf\xe9\njobs: {}", "save the file as UTF-8"},
      {std::string("\xff\xfej\0o\0", 6), "UTF-16"},
      {"```yaml\njobs: {}\n```", "Markdown fence"},
      {"x-a: &a [*a]", "anchor"},
      {"x-a: " + std::string(100'000, '['), "limit of 64 levels"},
      {std::string(8'000'001, '#'), "limit of 8000000 bytes"},
  }));
  CHECK_THAT(ConfiguredFolder().mistakes(text), Contains(cause));
}

TEST_CASE("a configuration means the same however it is saved") {
  const std::string text = GENERATE(as<std::string>(), "\xEF\xBB\xBFjobs:\n  é:\n    run: |\n      a\n      b\n",
                                    "jobs:\r\n  é:\r\n    run: |\r\n      a\r\n      b\r\n",
                                    "---\njobs:\n  é:\t# note\n    run:\t\"a\\nb\\n\"\n...\n---\n");
  CHECK(job_named(ConfiguredFolder().load(text).jobs, "é").argv.back() == "a\nb\n");
}

TEST_CASE("anchors and merge keys work, within a limit") {
  const Workspace workspace = ConfiguredFolder().load(R"(
x-first: &first {cpus: 2, retries: 2}
x-second: &second {cpus: 3, run: &command make}
jobs:
  a: {retries: 1, <<: [*first, *second]}
  b: {run: *command}
)");
  CHECK((workspace.jobs.at(0).cpus == 2 && workspace.jobs.at(0).retries == 1));
  CHECK(workspace.jobs.at(0).argv == workspace.jobs.at(1).argv);

  std::string laughs = "x-0: &a0 [x]\n";
  for (int level = 1; level < 80; ++level) {
    laughs += fmt::format("x-{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  }
  CHECK_THAT(ConfiguredFolder().mistakes(laughs), Contains("limit of 1000000 values"));
}

TEST_CASE("assay.json is real JSON, with located mistakes") {
  const ConfiguredFolder folder;
  const auto mistakes = [&](std::string_view text) { return folder.mistakes(text, "assay.json"); };

  const char* text = "\xEF\xBB\xBF{\t\"jobs\": {\"a\": {\"argv\": [\"\\ud83d\\ude00\\/\", 1.10, 7, true]}}}";
  CHECK(folder.load(text, "assay.json").jobs.at(0).argv == Arguments{"😀/", "1.10", "7", "true"});

  CHECK_THAT(mistakes("{\"jobs\": {\"é\": {\"cpus\": 1},\n \"b\": {\"cpus\":2,\"rnu\": 1}}}"),
             Contains("assay.json:1:11: `é` has no command") && Contains("assay.json:2:17: unknown key `rnu`"));
  CHECK_THAT(mistakes(R"({"jobs": {"a": {"run": "\u0000"}}})"), Contains("assay.json:1:24:") && Contains("NUL"));
  CHECK_THAT(mistakes(R"({"jobs": {"a": {"run": "\ud83d"}}})"), Contains("surrogate"));
  CHECK_THAT(mistakes("{\"jobs\": {},\n}"), Contains("assay.json:2:1: invalid JSON"));
  CHECK_THAT(mistakes(R"({"jobs": {}, "jobs": {}})"), Contains("assay.json:1:14: duplicate key"));
  CHECK_THAT(mistakes("jobs: {}"), Contains("invalid JSON"));
  CHECK_THAT(mistakes(std::string(100'000, '[')), Contains("limit of 64 levels"));
  CHECK_THAT(folder.mistakes("{}"), Contains("both assay.yml and assay.json"));
}

TEST_CASE("outputs may cover nothing that is not the job's own") {
  const auto [outputs, cause] = GENERATE(table<std::string, std::string>({
      {"'..'", "the whole workspace"},
      {"'../**'", "the whole workspace"},
      {"'../*'", "`.git`"},
      {"../.git/hooks", "`.git`"},
      {"'../*.yml'", "the configuration"},
      {"../.assay", "the cache folder"},
      {"../../x", "outside the workspace"},
      {"/tmp/x", "outside the workspace"},
      {"../dist/a", "overlaps `dist` of `a`"},
      {"'../{x,dist}/**/*.js'", "overlaps `dist` of `a`"},
      {"../x.o", "overlaps `*.o` of `a`"},
      {"../gen", "overlaps `gen/*.h` of `a`"},
      {"'../**/*.o'", "overlaps `*.o` of `a`"},
      {"../dist/types, ../dist2, '../*.a', '*.o', '../gen/*.c'", ""},
  }));
  CAPTURE(outputs);
  const std::string found = ConfiguredFolder().mistakes(R"(jobs:
    a: {run: x, cache: {outputs: [dist, '!dist/types', '*.o', 'gen/*.h']}}
    b: {run: x, dir: sub, cache: {outputs: [)" + outputs +
                                                        "]}}");

  CHECK(found.empty() == cause.empty());
  CHECK_THAT(found, Contains(cause));
}

TEST_CASE("needs that multiply are refused at a limit") {
  std::string text = "jobs:\n";
  for (int job = 0; job < 1100; ++job) {
    text += fmt::format("  j{}: {{needs: ['*']}}\n", job);
  }
  CHECK_THAT(ConfiguredFolder().mistakes(text), Contains("limit of 1000000 needs"));
}

TEST_CASE("thousands of jobs load in order, and one overlap among them is found") {
  std::string text = "jobs:\n";
  for (int job = 0; job < 3000; ++job) {
    text += fmt::format("  j{0}: {{run: x, needs: [j{1}], cache: {{outputs: ['out/*.{0}']}}}}\n", job, job + 1);
  }
  const ConfiguredFolder folder;

  CHECK(folder.load(text + "  j3000: {run: x}").jobs.back().name == "j0");
  CHECK_THAT(folder.mistakes(text + "  j3000: {run: x, cache: {outputs: [out/a.1234/b]}}"), Contains("of `j1234`"));
}

TEST_CASE("an input that emptying the job's own outputs would remove is a mistake") {
  const auto [rules, is_mistake] = GENERATE(table<std::string, bool>({
      {"inputs: [dist/config], outputs: [dist]", true},
      {"inputs: ['{src,dist}/config'], outputs: ['dist/**', '!**/*.md']", true},
      {"inputs: ['dist/*.json'], outputs: [dist]", true},
      {"inputs: [given.o], outputs: ['*.o']", true},
      {"inputs: [dist/config], outputs: [dist, '!dist/config']", false},
      {"inputs: ['dist/*.json'], outputs: [dist, '!**/*.json']", false},
      {"inputs: ['**', '!dist/x', dist2], outputs: [dist]", false},
  }));
  const std::string found = ConfiguredFolder().mistakes("jobs: {a: {run: x, dir: sub, cache: {" + rules + "}}}");

  CAPTURE(rules, found);
  CHECK((is_mistake ? found.find("covers its own input") != std::string::npos : found.empty()));
}

}  // namespace assay::test
