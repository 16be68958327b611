// Several runs in one workspace, and on one cache.

#include <fmt/core.h>

#include <csignal>

#include "support/json.hpp"
#include "tests/harness/project.hpp"
#include "tests/harness/soak.hpp"

namespace assay::test {

TEST_CASE("a run that finds a job taken says so, does others, and then restores it") {
  Project project;
  const Gate& gate = project.gate("middle");
  project.configure(R"(
    jobs:
      build: {run: tally build; gate middle; echo built, cache: true}
      other: {run: tally other, cache: true}
  )");

  Started first = project.start({"run", "build"});
  gate.await_arrivals();
  Started second = project.start({"run", "-j", "1", "--format", "json"});
  second.await_output("waiting for another run to finish build");
  wait_until("the other job", [&] { return project.executions("other") == 1; });

  gate.open();
  first.finish();
  CHECK(second.finish().job()["restored"] == true);
  CHECK(project.executions() == 1);
}

TEST_CASE("a run names a holder that Ctrl-Z has stopped, and goes on without it") {
  Project project;
  const Gate& gate = project.gate("middle");
  project.configure_build("gate middle");

  Started first = project.start({"run"});
  gate.await_arrivals();
  first.signal(SIGSTOP);
  Started second = project.start({"run"});
  second.await_output(fmt::format("process {} is stopped", first.id()));

  gate.await_arrivals(2);
  gate.open();
  second.finish();
  first.signal(SIGCONT);
  first.finish();
}

TEST_CASE("a run takes over a job whose holder was killed") {
  Project project;
  const Gate& gate = project.gate("middle");
  project.configure_build("gate middle");

  Started first = project.start({"run"});
  gate.await_arrivals();
  Started second = project.start({"run"});
  second.await_output("waiting for another run");

  first.signal(9);
  gate.await_arrivals(2);
  gate.open();
  second.finish();
  CHECK(project.executions() == 2);
}

TEST_CASE("sixteen processes share one small cache while it is cleared and pruned") {
  Project project;
  project.env()["ASSAY_CACHE_DIR"] = project.scratch() + "/cache";
  project.configure(R"(
    cache: {max_size: 1MB, max_entries: 3}
    jobs:
      build:
        run: mkdir dist; yes $(cat word) | head -c 150000 > dist/large; cp word dist/; yes $(cat word) | head -n 9000
        cache: {outputs: [dist]}
  )");
  project.commit();

  // Each loop ends at the first wrong result, and else prints its number of rounds.
  const std::string until = fmt::format(
      "end=$(($(date +%s) + {})); n=0; while [ $n -lt 3 ] || [ $(date +%s) -lt $end ]", quick_or_soak(2, 600));
  const std::string run_loop = R"sh(; do
      n=$((n + 1)); word=word$(((n * $1 / 2) % 5)); echo $word > word
      [ $((n % 2)) = 0 ] && rm -rf dist
      "$0" run --output raw > ../log$1 || exit 1
      [ "$(cat dist/word; uniq -c ../log$1 | xargs)" = "$(echo $word; echo 9000 $word)" ] || exit 2
      yes $word | head -c 150000 | cmp - dist/large || exit 3
    done 2> ../errors$1 || exit; echo $n)sh";

  std::vector<Started> loops;
  for (int number = 1; number <= 14; ++number) {
    const std::string folder = fmt::format("{}/checkout{}", project.scratch(), number);
    project.git({"clone", "-q", ".", folder});
    loops.push_back(
        project.spawn({"sh", "-c", until + run_loop, assay_binary(), std::to_string(number)}, {.folder = folder}));
  }
  for (const char* action : {"clear", "prune"}) {
    loops.push_back(project.spawn(
        {"sh", "-c", until + R"(; do n=$((n + 1)); "$0" cache $1 > /dev/null || exit 1; sleep 0.2; done; echo $n)",
         assay_binary(), action}));
  }

  int rounds = 0;
  for (Started& loop : loops) {
    rounds += std::stoi(loop.finish(0, std::chrono::minutes(15)).out);
  }
  WARN(rounds << " commands");
  CHECK(project.assay({"cache", "check", "--format", "json"}).json()["index_damaged"] == false);
}

}  // namespace assay::test
