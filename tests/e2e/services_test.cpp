// Services start when needed, are awaited, and stop after their last dependent.

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <csignal>

#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

struct ListeningPort {
  ListeningPort() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* raw = reinterpret_cast<sockaddr*>(&address);
    REQUIRE(::bind(socket.get(), raw, size) == 0);
    REQUIRE(::listen(socket.get(), 8) == 0);
    REQUIRE(::getsockname(socket.get(), raw, &size) == 0);
    number = ntohs(address.sin_port);
  }

  Descriptor socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::uint16_t number = 0;
};

}  // namespace

TEST_CASE("a dependent waits until its service is ready, and the service takes no slot") {
  const std::string ready = GENERATE("{log: '^up$'}", "{run: test -e $TMPDIR/up}");
  Project project;
  const Gate& gate = project.gate("boot");
  project.configure(fmt::format(R"(
    jobs:
      db: {{run: gate boot; touch $TMPDIR/up; echo up; sleeper, service: {{ready: {}}}}}
      test: {{run: test -e $TMPDIR/up, needs: [db]}}
  )",
                                ready));

  Started run = project.start({"run", "test", "-j", "1", "--format", "json"});
  gate.await_arrivals();
  gate.open();
  CHECK(run.finish().job("db")["state"] == "passed");
}

TEST_CASE("a cached check depends on its service's sources and command, and needs no leave to talk to it") {
  const Project project;
  const std::uint16_t port = ListeningPort().number;
  const auto configure = [&](std::string_view page) {
    project.configure(fmt::format(R"(
      jobs:
        web: {{argv: [node, server.js, {1}], service: {{ready: {{port: {0}}}}}}}
        build: {{argv: [bash, -c, "tally build; grep good </dev/tcp/127.0.0.1/{0}"], needs: [web], cache: true}}
    )",
                                  port, page));
  };
  // The probe for readiness may reset its connection.
  project.write("server.js",
                fmt::format("const page = () => require('fs').readFileSync(process.argv[2]);"
                            "require('net').createServer(s => s.on('error', () => s.destroy()).end(page()))"
                            ".listen({}, '127.0.0.1')",
                            port));
  project.write("page", "good\n");
  project.write("other", "broken\n");
  configure("page");
  project.warm_up();

  if (GENERATE(true, false)) {
    project.write("page", "broken\n");
  } else {
    configure("other");
  }
  CHECK_FALSE(project.restored("build", {.status = 1}));
}

TEST_CASE("a check that skips itself for want of a server runs once that is there") {
  const Project project;
  ListeningPort port;
  project.configure_build(fmt::format("bash -c ': > /dev/tcp/127.0.0.1/{}' || echo skipped", port.number));
  REQUIRE(::shutdown(port.socket.get(), SHUT_RDWR) == 0);
  project.warm_up();

  const Descriptor server(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  port.socket.close();
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port.number), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  REQUIRE(::bind(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  REQUIRE(::listen(server.get(), 8) == 0);
  CHECK_FALSE(project.restored());
}

TEST_CASE("a service is ready when its own port opens, and not when another holds it") {
  const Project project;
  ListeningPort port;
  project.write("server.js",
                fmt::format("require('net').createServer(s => s.end()).listen({}, '127.0.0.1')", port.number));
  project.configure(fmt::format(R"(
    jobs:
      web: {{argv: [node, server.js], service: {{ready: {{port: {0}}}}}}}
      test: {{argv: [bash, -c, "exec 3</dev/tcp/127.0.0.1/{0}"], needs: [web]}}
  )",
                                port.number));

  CHECK_THAT(project.run({"test"}, {.status = 1}).job("web")["detail"].get<std::string>(), Contains("another process"));
  port.socket.close();
  CHECK(project.run({"test"}).job("test")["state"] == "passed");
}

TEST_CASE("a service stops after its last dependent, while the run goes on") {
  Project project;
  const Gate& tested = project.gate("tested");
  const Gate& later = project.gate("later");
  project.configure(R"(
    jobs:
      db: {run: sleeper, service: {ready: {run: "true"}}}
      backend: {needs: [db]}
      test: {run: gate tested, needs: [backend]}
      later: {run: gate later, needs: [test]}
  )");

  Started run = project.start({"run", "later"});
  const pid_t service = project.sleepers(1).front();
  tested.await_arrivals();
  CHECK(is_alive(service));

  tested.open();
  wait_until("the service to stop", [&] { return !is_alive(service); });
  later.open();
  run.finish();
}

TEST_CASE("a service that dies fails its running dependent") {
  Project project;
  const Gate& gate = project.gate("die");
  project.configure(R"(
    jobs:
      db: {run: echo up; gate die, service: {ready: {log: up}}}
      test: {run: sleeper, needs: [db]}
  )");

  Started run = project.start({"run", "test", "--format", "json"});
  const pid_t test = project.sleepers(1).front();
  gate.open();

  const Finished finished = run.finish(1);
  CHECK(finished.job("db")["state"] == "failed");
  CHECK(finished.job("test")["state"] == "failed");
  CHECK_FALSE(is_alive(test));
}

TEST_CASE("a service that is never ready times out") {
  const Project project;
  project.configure(R"(
    jobs:
      db: {run: sleeper, service: {ready: {run: sleeper}, timeout: 200ms}}
      test: {run: tally test, needs: [db]}
  )");
  CHECK(project.run({"test"}, {.status = 1}).job("db")["state"] == "timed_out");
  CHECK(project.executions("test") == 0);
}

TEST_CASE("a run that is wholly restored starts no service") {
  const Project project;
  project.configure(R"(
    jobs:
      db: {run: tally db; echo up; sleeper, service: {ready: {log: up}}}
      build: {run: tally build, needs: [db], cache: true}
  )");
  project.warm_up();
  CHECK(project.executions("db") == 1);
}

TEST_CASE("a service that was named outlasts its dependents, until Ctrl-C") {
  const Project project;
  project.configure(R"(
    jobs:
      db: {run: echo up; sleeper, service: {ready: {log: up}}}
      seed: {run: "true", needs: [db]}
  )");

  Started run = project.start({"run", "db", "seed"});
  run.await_output("seed: passed");
  CHECK(is_alive(project.sleepers(1).front()));
  run.signal(SIGINT);
  run.finish(130);
}

TEST_CASE("a lock shared with one's own service is an error, not a deadlock") {
  const Project project;
  project.configure(R"(
    jobs:
      db: {run: sleeper, locks: [port], service: {ready: {run: "true"}}}
      test: {run: "true", locks: [port], needs: [db]}
  )");
  CHECK_THAT(project.run({"test"}, {.status = 1}).job("test")["detail"].get<std::string>(), Contains("lock port"));
}

TEST_CASE("a group of services runs until Ctrl-C when it is named, and is no default") {
  const Project project;
  project.configure(R"(
    jobs:
      db: {run: tally db; exec sleeper, service: true}
      stores: {needs: [db]}
      servers: {needs: [stores]}
      build: {run: tally build}
  )");
  project.run();
  CHECK((project.executions() == 1 && project.executions("db") == 0));
  CHECK_THAT(project.assay({"bench", "servers"}, {.status = 2}).err, Contains("db is a service"));

  Started named = project.start({"run", "servers", "build"});
  named.await_output("build: passed");
  CHECK(is_alive(project.sleepers(1).front()));
  named.signal(SIGINT);
  named.finish(128 + SIGINT);
}

}  // namespace assay::test
