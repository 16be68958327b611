// A job's log through the API: by byte, by line, searched and live.
#include <fmt/core.h>

#include <random>

#include "tests/e2e/serve/server.hpp"

namespace assay::test {
namespace {

Words texts_of_lines(const Json& document) {
  Words texts;
  for (const Json& line : document.at("lines")) {
    texts.push_back(line.at("text"));
  }
  return texts;
}

std::string streamed_output(const ServerReply& reply) {
  std::string text;
  for (const ServerEvent& event : reply.events()) {
    text += event.name == "output" ? event.data.at("text").get<std::string>() : "";
  }
  return text;
}

TEST_CASE("Any range of a log's bytes or lines is what the job printed, run or restored") {
  const std::size_t count = GENERATE(30, 30'000);
  std::mt19937 random(7);  // NOLINT(cert-msc*): a test repeats itself
  Words lines;
  std::string bytes;
  while (lines.size() < count) {
    lines.push_back(fmt::format("{} {}", lines.size(), std::string(random() % 70, 'x')));
    bytes += lines.back() + "\n";
  }

  Project project;
  project.write("text", bytes);
  project.configure_build("cat text");
  Served served(project);

  for (const bool restored : {false, true}) {
    project.run();
    const std::string log = served.latest_run() + "/log";
    const ServerReply whole = served.call("GET " + log + "?job=build");
    CHECK(whole.body == bytes);
    CHECK_THAT(whole.head, Contains(fmt::format("Assay-Restored: {}", restored)));
    CHECK(served.get(log + "/outline?job=build")["lines"] == count);

    for (int round = 0; round < 20; ++round) {
      const std::size_t offset = random() % bytes.size();
      const std::size_t length = random() % 200'000;
      CHECK(served.call(fmt::format("GET {}?job=build&offset={}&length={}", log, offset, length)).body ==
            bytes.substr(offset, length));

      const std::size_t from = random() % count;
      const std::span wanted = std::span(lines).subspan(from, std::min<std::size_t>(count - from, 1000));
      CHECK(texts_of_lines(served.get(fmt::format("{}/lines?job=build&from={}", log, from))) ==
            Words(wanted.begin(), wanted.end()));
    }
    CHECK(served.call(fmt::format("GET {}?job=build&offset={}", log, bytes.size() + 1)).body.empty());
    CHECK(served.get(fmt::format("{}/lines?job=build&from={}", log, count))["lines"].empty());
  }
}

TEST_CASE("A log's lines are what a terminal would show") {
  const std::string almost_full(4095, 'x');
  Project project;
  project.write("text", "dos\r\n10%\r100%\n\x1b[31mRed\x1b[0m alert\n\x1b]0;title\a\x1b[2Jplain\n\xff\n" + almost_full +
                            "éé\n\nno end");
  project.configure_build("cat text");
  project.run();
  Served served(project);
  const std::string log = served.latest_run() + "/log";

  CHECK(texts_of_lines(served.get(log + "/lines?job=build")) ==
        Words{"dos", "100%", "\x1b[31mRed\x1b[0m alert", "plain", "\\xff", almost_full + "é", "é", "", "no end"});
  CHECK(served.get(log + "/search?job=build&text=red+ALERT")["lines"] == Json{2});
  CHECK(served.get(log + "/search?job=build&text=31m")["count"] == 0);
}

TEST_CASE("A search counts every matching line, and hands them over in batches") {
  Project project;
  project.configure_build("seq -f 'line %g.' 0 29999");
  project.run();
  Served served(project);

  const Json found = served.get(served.latest_run() + "/log/search?job=build&text=7.&skip=1500");
  CHECK(found["count"] == 3000);
  CHECK(found["lines"].size() == 1000);
  CHECK(found["lines"][0] == 15'007);
}

TEST_CASE("A log is streamed live, whole characters at a time, and can be resumed") {
  Project project;
  project.configure(R"(
    jobs:
      talk: {run: "printf 'caf\\303'; gate half; printf '\\251\\n'; seq 20000"}
  )");
  const Gate& half = project.gate("half");
  Served served(project);
  const std::string run = served.start_run({"talk"});

  const std::string request = "GET " + run + "/log/events?job=talk";
  ServerConnection stream = served.open(request);
  const ServerEvent first = stream.await("caf\"}\n").events().at(0);
  CHECK(first.id == "3");
  CHECK(served.get(run)["jobs"][0]["state"] == "running");

  half.open();
  const ServerReply whole = stream.finish();
  const std::string numbers = project.sh("seq 20000") + "\n";
  CHECK(streamed_output(whole) == "café\n" + numbers);
  CHECK(whole.events().back().data["state"] == "passed");
  CHECK(streamed_output(served.call(request, {}, {{"Last-Event-ID", first.id}})) == "é\n" + numbers);
}

TEST_CASE("A live log starts afresh when its job is retried") {
  Project project;
  project.configure(R"(
    jobs:
      flaky: {run: "if [ -e tried ]; then echo second; else touch tried; echo first; gate fail; false; fi", retries: 1}
  )");
  const Gate& fail = project.gate("fail");
  Served served(project);
  const std::string request = "GET " + served.start_run({"flaky"}) + "/log/events?job=flaky";

  ServerConnection stream = served.open(request);
  stream.await("first");
  fail.open();
  const ServerReply whole = stream.finish();
  CHECK(whole.events().at(1).name == "restart");
  CHECK(streamed_output(whole) == "first\nsecond\n");

  served.note(request, whole);
  served.check_replies();
}

TEST_CASE("A long log can be read after the run, whatever became of its job") {
  Project project;
  project.configure(R"(
    jobs:
      plain: {run: seq 20000}
      failed: {run: seq 20000; false, cache: true}
      daemon: {run: seq 20000; sleeper, service: {ready: {log: "^20000$"}}}
      user: {run: seq 20000, needs: [daemon], cache: true}
  )");
  project.run(GENERATE(Words{}, Words{"--no-cache"}), {.status = 1});
  Served served(project);

  for (const char* job : {"plain", "failed", "daemon", "user"}) {
    CHECK(served.get(served.latest_run() + "/log/outline?job=" + job)["lines"] == 20'000);
  }
}

TEST_CASE("A long log that the cache has dropped is said to be gone") {
  Project project;
  project.configure("jobs: {long: {run: seq 20000, cache: true}, short: {run: echo hello, cache: true}}");
  project.run();
  project.sh("grep -rl '^assay log' .assay | xargs rm");
  Served served(project);

  const std::string request = "GET " + served.latest_run() + "/log?job=";
  CHECK(served.call(request + "long").status == 410);
  CHECK(served.call(request + "short").body == "hello\n");
  CHECK(served.call(request + "other").status == 404);
  served.check_replies();
}

}  // namespace
}  // namespace assay::test
