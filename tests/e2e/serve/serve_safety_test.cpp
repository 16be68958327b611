// Whom the server refuses, and its limits.
#include <fmt/core.h>

#include <csignal>

#include "serve/limits.hpp"
#include "tests/e2e/serve/server.hpp"

namespace assay::test {
namespace {

constexpr const char* run_request = "POST /api/tasks/run";
constexpr const char* run_build = R"({"jobs": ["build"]})";

TEST_CASE("Every route needs the token, our own host and our own origin") {
  Project project;
  project.configure_build("true");
  Served served(project);
  const std::vector<std::tuple<std::string, std::string, int>> refusals{
      {"Authorization", "", 401},
      {"Authorization", "Bearer", 401},
      {"Authorization", "Bearer wrong", 401},
      {"Host", "", 403},
      {"Host", "example.test", 403},
      {"Host", "localhost.example.test", 403},
      {"Host", "127.0.0.1:80@example.test", 403},
      {"Origin", "null", 403},
      {"Origin", "http://example.test", 403},
      {"Origin", "http://127.0.0.1:1", 403},
  };

  const Json paths = served.get("/api/openapi.json")["paths"];
  for (const auto& route : paths.items()) {
    const std::string request = (route.value().contains("get") ? "GET " : "POST ") + route.key();
    for (const auto& [name, value, status] : refusals) {
      INFO(request << " with " << name << ": " << value);
      CHECK(served.call(request, run_build, {{name, value}}).status == status);
    }
  }
  CHECK(served.call("GET /", {}, {{"Host", "example.test"}}).status == 403);
  CHECK(served.get("/api/runs")["runs"].empty());

  const Variables tunnelled{{"Host", "localhost:9"}, {"Origin", "http://localhost:9"}};
  CHECK(served.call("GET /api/runs", {}, tunnelled).status == 200);
  served.check_replies();
}

TEST_CASE("The server listens on 127.0.0.1 alone, and says why it cannot") {
  Project project;
  CHECK_THAT(project.assay({"serve"}, {.status = 2}).err, Contains("assay.yml"));
  project.configure_build("true");
  const Served served(project);
  const std::string port = std::to_string(served.port());

  CHECK_THAT(read_file("/proc/net/tcp"), Contains(fmt::format(" 0100007F:{:04X} 00000000:0000 0A", served.port())));
  CHECK_THAT(project.assay({"serve", "--port", port}, {.status = 2}).err, Contains("127.0.0.1:" + port));
  CHECK_THAT(project.assay({"serve", "--port", "65536"}, {.status = 2}).err, Contains("65535"));
  CHECK_THAT(project.assay({"serve"}, {.status = 2, .env = {{"ASSAY_SERVE_TOKEN", "a b"}}}).err, Contains("TOKEN"));
}

TEST_CASE("A chosen token is neither printed nor handed to jobs") {
  Project project;
  project.env()["ASSAY_SERVE_TOKEN"] = "letmein";
  project.configure("jobs: {build: {run: env > part; mv part seen}}");
  Served served(project);

  CHECK(served.call(run_request, run_build, {{"Authorization", "bearer letmein"}}).status == 202);
  wait_until("the job", [&] { return project.exists("seen"); });
  CHECK_THAT(project.read("seen") + served.process().out() + served.process().err(), !Contains("letmein"));
}

TEST_CASE("A request that does not fit its route runs nothing") {
  Project project;
  project.configure_build("true");
  Served served(project);

  for (const std::string& body :
       Words{"", "{", "[]", "7", "{}", R"({"jobs": 7})", R"({"jobs": "build"})", R"({"jobs": [7]})",
             R"({"jobs": [""]})", R"({"jobs": ["build\u0000"]})", R"({"jobs": [], "force": "yes"})",
             R"({"jobs": [], "argv": []})", R"({"jobs": [], "jobs": []})", R"({"jobs": [1e999]})",
             "{\"jobs\": [\"\xff\"]}", R"({"jobs": )" + std::string(500'000, '[')}) {
    CAPTURE(body.substr(0, 40));
    CHECK(served.call(run_request, body).status == 400);
  }
  for (const char* name : {"nothing", "--force", "--", "build; touch x", "$(touch x)"}) {
    CHECK(served.call(run_request, dump_json({{"jobs", Words{name}}})).status == 404);
  }
  for (const char* target : {"/runs?all=1", "/tasks/why", "/tasks/why?job=", "/tasks/why?job=a&job=b",
                             "/runs/1/log?job=a&offset=-1", "/runs/1/log/lines?job=a&count=1001"}) {
    CHECK(served.call(std::string("GET /api") + target).status == 400);
  }
  for (const char* target : {"/api", "/api/runs/1", "/api/runs/..%2f..%2fassay.yml", "/../assay.yml", "/assay.yml"}) {
    CHECK(served.call(std::string("GET ") + target).status == 404);
  }
  CHECK_THAT(served.call("GET /api/tasks/run").head, Contains("405") && Contains("Allow: POST"));

  CHECK(served.get("/api/runs")["runs"].empty());
  served.check_replies();
}

TEST_CASE("A body past the limit is refused, announced or not") {
  Project project;
  project.configure_build("true");
  Served served(project);
  std::string body = run_build;

  body.resize(serve_limits::body_bytes, ' ');
  CHECK(served.call(run_request, body).status == 202);
  CHECK(served.call(run_request, {}, {{"Content-Length", "1000001"}}).status == 413);

  const std::string chunked = fmt::format("{:x}\r\n{} \r\n0\r\n\r\n", body.size() + 1, body);
  CHECK(served.call(run_request, chunked, {{"Content-Length", ""}, {"Transfer-Encoding", "chunked"}}).status == 413);
  CHECK(served.open("GET /", {}, {{"Cookie", std::string(serve_limits::header_bytes, 'x')}}).finish().status != 200);
}

TEST_CASE("Event streams, connections and runs have limits, and places come free again") {
  Project project;
  project.configure("jobs: {build: {run: sleeper}}");
  Served served(project);
  std::vector<ServerConnection> held;

  while (held.size() < serve_limits::event_streams) {
    CHECK(held.emplace_back(served.open("GET /api/notifications")).await(":\n\n").status == 200);
  }
  CHECK(served.call("GET /api/notifications").status == 429);

  for (std::size_t run = 0; run < serve_limits::own_runs; ++run) {
    served.start_run({"build"});
  }
  CHECK(served.call(run_request, run_build).status == 429);

  while (held.size() < serve_limits::connections + 10) {
    held.emplace_back(served.port());
  }
  CHECK(served.open("GET /api/runs").finish().status == 0);

  held.clear();
  wait_until("a free connection", [&] { return served.open("GET /api/runs").finish().status == 200; });
  wait_until("a free stream", [&] { return served.open("GET /api/notifications").await("\r\n\r\n").status == 200; });
}

TEST_CASE("A stalled client delays no job, no other client and no shutdown") {
  Project project;
  project.configure("jobs: {loud: {run: gate start; yes a long line | head -c 20000000}}");
  const Gate& start = project.gate("start");
  Served served(project);
  const std::string run = served.start_run({"loud"});

  ServerConnection deaf = served.open("GET " + run + "/log/events?job=loud");
  deaf.await(":\n\n");
  const ServerConnection mute(served.port());
  mute.send("GET /api/runs HTT");
  start.open();

  CHECK(served.await_end(run)["state"] == "passed");
  CHECK(served.call("GET " + run + "/log?job=loud&offset=19999992").body == "a long l");
  served.process().signal(SIGTERM);
  served.process().finish(128 + SIGTERM, serve_limits::silence - std::chrono::seconds(2));
}

}  // namespace
}  // namespace assay::test
