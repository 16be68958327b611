// The API's routes for jobs, runs and the cache.
#include <csignal>

#include "tests/e2e/serve/server.hpp"

namespace assay::test {
namespace {

TEST_CASE("The committed OpenAPI document is the server's, and every route's reply fits it") {
  Project project;
  project.configure(R"(
    jobs:
      build: {run: "echo 'a.c:3:9: warning: odd [-Wodd]'", cache: true, problems: [gcc]}
      daemon: {run: sleeper, service: {}}
      wait: {run: sleeper, needs: [build, daemon]}
      all: {needs: [wait]}
  )");
  Served served(project);

  INFO("to renew it, see docs/serve.md");
  CHECK(served.call("GET /api/openapi.json").body == read_file(source_folder() + "/docs/openapi.json"));

  ServerConnection news = served.open("GET /api/notifications");
  news.await(":\n\n");
  const std::string run = served.start_run({"all"});
  CHECK(project.sleepers(2).size() == 2);
  served.get(run);
  served.call("POST " + run + "/stop");
  served.await_end(run);
  news.await("run_finished");
  served.note("GET /api/notifications", news.await("}]}\n\n"));

  for (const char* part : {"?", "/outline?", "/lines?", "/search?text=odd&", "/events?"}) {
    served.call("GET " + run + "/log" + part + "job=build");
  }
  for (const char* path : {"/runs", "/tasks", "/tasks/why?job=build", "/tasks/why?job=wait", "/tasks/why?job=all",
                           "/tasks/cache/stats", "/tasks/cache/entries"}) {
    served.get(std::string("/api") + path);
  }
  served.call("POST /api/tasks/cache/clear");
  served.get("/api/tasks/why?job=build");

  CHECK(served.check_replies() == Json::array());
}

TEST_CASE("A run from a terminal is served as the command reported it") {
  Project project;
  project.write("a.txt", "A");
  project.configure(R"(
    jobs:
      build: {run: cat a.txt, cache: true}
      test: {run: "echo 'a.c:3:9: error: wrong'; exit 3", needs: [build], problems: [gcc]}
      ship: {run: "true", needs: [test]}
  )");
  project.run({"build"});
  const Finished finished = project.run({"ship"}, {.status = 1});
  Served served(project);

  const Json run = served.get(served.latest_run());
  CHECK(run["state"] == "failed");
  CHECK(run["title"] == "ship");
  CHECK(run["critical_path"] == Json{"build", "test"});
  CHECK(run["counts"] == Json{{"jobs", 3}, {"passed", 1}, {"failed", 1}, {"restored", 1}, {"missed", 0}});
  for (const Json& job : run["jobs"]) {
    for (const char* key : {"state", "exit_code", "restored", "duration_ms", "cache", "problems"}) {
      CHECK(job.at(key) == finished.job(job["name"].get<std::string>()).at(key));
    }
  }
  CHECK(served.get("/api/tasks")["jobs"][0]["restored"] == true);

  project.write("a.txt", "B");
  CHECK_THAT(served.get("/api/tasks/why?job=build").dump(), Contains("a.txt changed"));
  served.check_replies();
}

TEST_CASE("Listeners are told of a finished run, and which of its jobs were restored") {
  Project project;
  project.configure_build("echo built");
  project.run();
  Served served(project);
  ServerConnection news = served.open("GET /api/notifications");
  news.await(":\n\n");

  project.run();
  const ServerEvent last = news.await("}]}\n\n").events().back();
  CHECK(last.name == "run_finished");
  CHECK(last.data["jobs"][0] == Json{{"name", "build"}, {"state", "passed"}, {"restored", true}});

  const Json forced = served.call("POST /api/tasks/run", R"({"jobs": [], "force": true})").json();
  CHECK(served.await_end("/api/runs/" + forced["id"].get<std::string>())["jobs"][0]["restored"] == false);
  CHECK(project.executions() == 2);
}

TEST_CASE("A run from a terminal can be stopped, and one that is killed is lost") {
  Project project;
  project.configure("jobs: {wait: {run: sleeper}}");
  Served served(project);
  Started terminal = project.start({"run"});
  const pid_t sleeper = project.sleepers(1).at(0);
  const std::string run = served.latest_run();

  const bool stopped = GENERATE(true, false);
  if (stopped) {
    CHECK(served.call("POST " + run + "/stop").status == 202);
  } else {
    terminal.signal(SIGKILL);
  }
  terminal.finish(128 + (stopped ? SIGTERM : SIGKILL));

  const Json ended = served.await_end(run);
  CHECK(ended["state"] == (stopped ? "cancelled" : "lost"));
  CHECK(ended["jobs"][0]["state"] == "cancelled");
  CHECK(served.call("POST " + run + "/stop").status == 409);
  wait_until("the job's end", [&] { return !is_alive(sleeper); });
}

TEST_CASE("The runs that the server started end with it") {
  Project project;
  project.configure("jobs: {wait: {run: sleeper}}");
  Served served(project);
  served.start_run({"wait"});
  const pid_t sleeper = project.sleepers(1).at(0);
  REQUIRE(is_alive(sleeper));

  const int signal = GENERATE(SIGINT, SIGKILL);
  served.process().signal(signal);
  served.process().finish(128 + signal);
  wait_until("the job's end", [&] { return !is_alive(sleeper); });
}

TEST_CASE("Clearing the cache through the API during a run harms neither") {
  Project project;
  project.configure(R"(
    jobs:
      early: {run: tally early, cache: true}
      build: {run: "seq 20000; gate middle; echo done", cache: true, needs: [early]}
  )");
  const Gate& middle = project.gate("middle");
  Served served(project);
  const std::string run = served.start_run({"build"});
  middle.await_arrivals();

  CHECK(served.call("POST /api/tasks/cache/clear").status == 204);
  middle.open();
  CHECK(served.await_end(run)["state"] == "passed");
  CHECK(served.call("GET " + run + "/log?job=build").body == project.sh("seq 20000") + "\ndone\n");

  project.assay({"cache", "check"});
  project.run({"build"});
  CHECK(project.restored("early"));
  CHECK(served.get("/api/tasks/cache/stats") == project.assay({"cache", "stats", "--format", "json"}).json());
}

TEST_CASE("A cleared run leaves the server too, but a run that loses its folder is seen to its end") {
  Project project;
  project.configure("jobs: {quick: {run: 'true'}, slow: {run: gate middle}}");
  const Gate& middle = project.gate("middle");
  project.run({"quick"});
  Served served(project);
  ServerConnection news = served.open("GET /api/notifications");
  news.await(":\n\n");

  project.assay({"cache", "clear"});
  news.await("run_removed");
  CHECK(served.get("/api/runs")["runs"].empty());

  const std::string run = served.start_run({"slow"});
  middle.await_arrivals();
  project.remove(".assay");
  CHECK(served.get(run)["state"] == "running");
  middle.open();
  CHECK(served.await_end(run)["state"] == "passed");
}

TEST_CASE("The server follows the configuration as it is edited") {
  Project project;
  project.configure("jobs: {old: {run: 'true'}}");
  Served served(project);

  project.configure("jobs: {new: {rum: 'true'}}");
  const ServerReply broken = served.call("POST /api/tasks/run", R"({"jobs": ["new"]})");
  CHECK(broken.status == 409);
  CHECK_THAT(broken.message(), Contains("assay.yml:1:14"));
  CHECK(served.get("/api/runs")["runs"].empty());

  project.configure("{cache: {dir: elsewhere}, jobs: {new: {run: 'true'}}}");
  CHECK(served.await_end(served.start_run({"new"}))["state"] == "passed");
  served.check_replies();
}

TEST_CASE("Workspaces that share a cache do not see each other's runs") {
  Project project;
  project.env()["ASSAY_CACHE_DIR"] = project.scratch() + "/shared";
  project.configure("jobs: {ours: {run: 'true'}}");
  project.write("../other/assay.yml", "jobs: {theirs: {run: 'true'}}");
  project.run();
  project.run({}, {.folder = "../other"});

  const Json runs = Served(project).get("/api/runs")["runs"];
  REQUIRE(runs.size() == 1);
  CHECK(runs[0]["title"] == "ours");
}

TEST_CASE("A run that cannot write its journal still runs") {
  Project project;
  project.configure_build("true");
  project.write(".assay/cache/builds/assay-1/history", "in the way");
  Served served(project);

  const ServerReply reply = served.call("POST /api/tasks/run", R"({"jobs": ["build"]})");
  CHECK(reply.status == 202);
  CHECK(reply.json()["id"].is_null());
  wait_until("the job", [&] { return project.executions() == 1; });
}

}  // namespace
}  // namespace assay::test
