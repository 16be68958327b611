// Keys, hits and the cache's commands, from declared inputs. Most cases hold with and without observation.

#include <fmt/core.h>

#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

std::string declared_rules(bool observe, std::string_view more = "") {
  return fmt::format("{{inputs: ['src/**'], outputs: [dist], observe: {}, {}}}", observe, more);
}

Json cache_stats_of(const Project& project) {
  return project.assay({"cache", "stats", "--format", "json"}).json();
}

}  // namespace

TEST_CASE("a hit and `assay logs` repeat both streams byte for byte") {
  const std::string more = GENERATE("", "seq 100000;");
  const Project project;
  project.configure_build(more + R"(printf 'a\000\377\r\n'; echo warned >&2; printf tail)");

  const Finished real = project.assay({"run", "--output", "raw"});
  CHECK_THAT(real.out, EndsWith(std::string("a\0\xff\r\ntail", 9)));
  CHECK_THAT(real.err, !Contains("restored from cache"));

  for (const Finished& again : {project.assay({"run", "--output", "raw"}), project.assay({"logs", "build"})}) {
    CHECK(again.out == real.out);
    CHECK_THAT(again.err, Contains("warned\n") && Contains("restored from cache"));
  }
  CHECK(project.executions() == 1);
  CHECK(project.git({"status", "--porcelain", "--", ".assay"}).empty());
}

TEST_CASE("a paced replay shows a line only when its time has come") {
  const Project project;
  project.configure_build("echo early; sleep 0.4; echo late");
  project.run();

  const Json chunks = project.assay({"logs", "build", "--format", "json"}).json()["jobs"][0]["chunks"];
  CHECK(chunks.back()["at_ms"] >= 400);
  CHECK(project.run({"--replay", "paced"}).job()["duration_ms"] >= 400);
  CHECK(project.executions() == 1);
}

TEST_CASE("the latest log is kept for a failure and for an uncached job") {
  const Project project;
  project.configure("jobs: {build: {run: cat word; exit 4}}");
  CHECK_THAT(project.assay({"logs", "build"}, {.status = 1}).err, Contains("no log of build"));

  for (const std::string word : {"first", "second"}) {
    project.write("word", word);
    project.run({}, {.status = 1});
    CHECK(project.assay({"logs", "build"}).out == word);
  }
}

TEST_CASE("declared inputs count by content, name, mode and link target") {
  const Project project;
  project.sh("mkdir src; printf A > src/a; echo 1 > one; echo 2 > two; ln -s ../one src/link");
  project.configure_build("true", declared_rules(GENERATE(true, false)));
  project.warm_up();

  project.sh("touch src/a; echo note > unrelated");
  CHECK(project.restored());

  for (const char* change :
       {"cp -p src/a ../old; printf B > src/a; touch -r ../old src/a", "chmod +x src/a", "mv src/a src/b",
        "echo > src/.hidden", "echo 3 > one", "ln -sf ../two src/link", "echo > \"src/$(printf '\\377')\""}) {
    INFO(change);
    project.sh(change);
    project.warm_up();
  }
}

TEST_CASE("only keyed variables cause a miss, and only named ones reach the job") {
  const Project project;
  project.configure_build("echo ${MODE-unset} ${TOKEN-unset} ${OTHER-unset}", "{env: ['MO*'], pass_env: [TOKEN]}");

  const With first{.env = {{"MODE", "a"}, {"TOKEN", "t"}, {"OTHER", "o"}}};
  CHECK(project.assay({"run", "--output", "raw"}, first).out == "a t unset\n");
  CHECK(project.restored("build", {.env = {{"MODE", "a"}, {"TOKEN", "changed"}}}));
  CHECK_FALSE(project.restored("build", {.env = {{"MODE", ""}}}));
  CHECK_FALSE(project.restored());
}

TEST_CASE("the output of a tool is part of the key") {
  const Project project;
  project.write(project.tmp() + "/version", "1");
  project.configure_build("true", "{tools: [[sh, -c, 'cat $TMPDIR/version']]}");
  project.warm_up();

  project.write(project.tmp() + "/version", "2");
  CHECK_THAT(project.run().job()["cache"]["reason"].get<std::string>(), Contains("cat $TMPDIR/version"));

  project.remove(project.tmp() + "/version");
  CHECK(project.run().job()["cache"]["refusal"] == "tool_failed");
}

TEST_CASE("a dependent runs again only if what its need produced has changed") {
  const Project project;
  project.write("src/a", "A");
  project.write("other", "1");
  project.configure(R"(
    jobs:
      lib: {run: tally lib; mkdir dist; head -c 1 src/a > dist/a, cache: {outputs: [dist]}}
      group: {needs: [lib]}
      build: {run: tally build, needs: [group], cache: {inputs: [other], observe: false}}
  )");
  project.warm_up();

  project.write("src/a", "A, and a comment");
  CHECK(project.restored());
  CHECK(project.executions("lib") == 2);

  project.write("src/a", "B");
  CHECK(project.run().job()["cache"]["reason"] == "what lib produced changed");
}

TEST_CASE("a declared input that changes during the run keeps it from being stored, even if it changes back") {
  Project project;
  const Gate& gate = project.gate("middle");
  project.write("src/a", "A");
  project.configure_build("gate middle", declared_rules(GENERATE(true, false)));

  Started run = project.start({"run", "--format", "json"});
  gate.await_arrivals();
  project.sh("cp -p src/a ../old; printf B > src/a; cp -p ../old src/a");
  gate.open();
  CHECK(run.finish().job()["cache"]["reason"] == "src/a changed while it ran");
}

TEST_CASE("a file that comes and goes during an unobserved run keeps it from being stored") {
  Project project;
  const Gate& gate = project.gate("middle");
  project.write("src/a", "A");
  project.configure_build("gate middle", declared_rules(false));

  Started run = project.start({"run", "--format", "json"});
  gate.await_arrivals();
  project.sh("echo > src/b; rm src/b");
  gate.open();
  CHECK(run.finish().job()["cache"]["refusal"] == "input_changed");
}

TEST_CASE("--force refreshes, --no-cache stores nothing, and --dry-run does nothing") {
  const Project project;
  project.configure_build("mkdir -p dist; cat $TMPDIR/word > dist/word");
  project.write(project.tmp() + "/word", "first");

  CHECK(project.run({"--dry-run"}).job()["cache"]["status"] == "miss");
  CHECK_FALSE(project.exists(".assay"));
  CHECK(project.run({"--no-cache"}).job()["cache"]["status"] == "off");
  project.remove("dist");
  project.warm_up();

  project.remove("dist");
  project.write(project.tmp() + "/word", "second");
  project.run({"--force"});
  project.remove("dist");
  CHECK(project.run({"--dry-run"}).job()["cache"]["status"] == "hit");
  CHECK_FALSE(project.exists("dist"));
  CHECK(project.restored());
  CHECK(project.read("dist/word") == "second");
}

TEST_CASE("a glob over the limit runs uncached, and one that names nothing gets a warning") {
  const Project project;
  project.sh("mkdir src; touch src/1 src/2 src/3");
  project.configure(R"(
    cache: {max_glob_files: 2}
    jobs:
      build: {run: "true", cache: {inputs: ["src/**"]}}
      typo: {run: "true", cache: {inputs: ["scr/**"]}}
  )");

  const Finished run = project.run();
  CHECK(run.job()["cache"]["status"] == "refused");
  CHECK_THAT(run.job()["cache"]["reason"].get<std::string>(),
             Contains("src/** matches more than 2") && Contains("max_glob_files"));
  CHECK_THAT(run.err, Contains("scr/** names no file"));
  CHECK(cache_stats_of(project)["not_stored"]["too_many_files"] == 1);
}

TEST_CASE("each job keeps its most recently hit entries") {
  const Project project;
  project.configure("{cache: {max_entries: 2}, jobs: {build: {run: tally build; cat word, cache: true}}}");

  std::string outcomes;
  for (const char* word : {"1", "2", "1", "3", "1", "2"}) {
    project.write("word", word);
    outcomes += project.restored() ? 'h' : 'm';
  }
  CHECK(outcomes == "mmhmhm");
}

TEST_CASE("a result larger than the whole cache is refused, and evicts nothing") {
  const Project project;
  project.configure(R"(
    cache: {max_size: 1MB}
    jobs:
      build: {run: tally build, cache: true}
      huge: {run: mkdir dist; head -c 2000000 /dev/zero > dist/a, cache: true}
      loud: {run: head -c 2000000 /dev/zero, cache: true}
  )");
  project.warm_up();

  const Finished run = project.run({"huge", "loud", "--output", "none"});
  CHECK(run.job("huge")["cache"]["refusal"] == "too_large");
  CHECK(run.job("loud")["cache"]["refusal"] == "too_large");
  CHECK(project.restored());
  CHECK(std::stoi(project.sh("du -sk .assay")) < 1000);
}

TEST_CASE("stats, list, prune and clear agree") {
  const Project project;
  project.configure_build("cat word");
  for (const char* word : {"1", "2"}) {
    project.write("word", word);
    project.warm_up();
  }

  const Json stats = cache_stats_of(project);
  CHECK((stats["entries"] == 2 && stats["hits"] == 2 && stats["misses"] == 2));
  const Json entry = project.assay({"cache", "list", "--format", "json"}).json()["entries"][0];
  CHECK((entry["label"] == "build" && entry["exit_code"] == 0 && entry["last_hit_at"].is_string()));

  project.write("assay.yml", project.read("assay.yml") + "cache: {max_entries: 1}\n");
  CHECK(project.assay({"cache", "prune", "--format", "json"}).json()["entries_removed"] == 1);
  CHECK(project.restored());

  project.assay({"cache", "clear"});
  CHECK(cache_stats_of(project)["bytes"] == 0);
  CHECK_FALSE(project.restored());
}

}  // namespace assay::test
