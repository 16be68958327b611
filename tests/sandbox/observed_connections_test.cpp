// Which talk over sockets counts as a connection to the outside. Every server here is the test's own, on loopback.
#include <set>

#include "sandbox/addresses.hpp"
#include "support/text.hpp"
#include "tests/sandbox/sandbox_rig.hpp"

namespace assay::test {
namespace {

/// Python that opens a server of each kind, and sets `tcp`, `udp`, `named` and `hidden` to their addresses.
constexpr std::string_view python_servers = R"(
def serve(family, kind, address):
    server = socket.socket(family, kind); server.bind(address); servers.append(server)
    if kind == socket.SOCK_STREAM: server.listen()
    return server.getsockname()
servers = []
tcp = serve(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
udp = serve(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))
named = serve(socket.AF_UNIX, socket.SOCK_STREAM, "daemon")
hidden = serve(socket.AF_UNIX, socket.SOCK_STREAM, b"\0" + os.getcwdb())
)";

constexpr std::string_view python_clients = R"(
def blocking(): socket.socket().connect(tcp)
def nonblocking(): client = socket.socket(); client.setblocking(False); client.connect_ex(tcp)
def datagram(): socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", udp)
def message(): socket.socket(type=socket.SOCK_DGRAM).sendmsg([b"x"], [], 0, udp)
def connected(): socket.socket(type=socket.SOCK_DGRAM).connect(udp)
def by_path(): socket.socket(socket.AF_UNIX).connect(named)
def by_name(): socket.socket(socket.AF_UNIX).connect(hidden)
)";

/// Less the C library's own call to its cache of names.
Words unanswered_in(const Sighting& seen) {
  Words addresses = seen.observation.unanswered;
  std::erase_if(addresses, [](const std::string& address) { return address.ends_with("/nscd/socket"); });
  return addresses;
}

}  // namespace

TEST_CASE("talk with a process outside the job is a connection") {
  SandboxRig rig;
  const auto outsider =
      rig.spawn({"python3", "-c",
                 "import os, signal, socket" + std::string(python_servers) +
                     "print(tcp[1], udp[1], (tcp, udp, named, hidden), 'ready', sep='|', flush=True)\n"
                     "signal.pause()"});
  outsider.await_output("ready");
  const std::string announcement = outsider.out();
  const auto fields = split(announcement, '|');
  const auto connections_of = [&](const std::string& code) {
    const std::string addresses = "tcp, udp, named, hidden = " + std::string(fields.at(2));
    return rig.observe_python(addresses + std::string(python_clients) + code).observation.connections;
  };
  const Words tcp{"127.0.0.1:" + std::string(fields.at(0))};
  const Words udp{"127.0.0.1:" + std::string(fields.at(1))};

  CHECK(connections_of("blocking()") == tcp);
  CHECK(connections_of("nonblocking()") == tcp);
  CHECK(connections_of("datagram()") == udp);
  CHECK(connections_of("message()") == udp);
  CHECK(connections_of("connected()") == udp);
  CHECK(connections_of("by_path()") == Words{rig.path("daemon")});
  CHECK(connections_of("by_name()") == Words{"@" + rig.root()});

  for (const std::string& address : {tcp[0], udp[0], rig.path("daemon"), "@" + rig.root()}) {
    CHECK(is_answered(address));
  }
  CHECK_FALSE(is_answered("127.0.0.2:" + std::string(fields.at(0))));

  // A failed attempt to take the address does not make it the job's own.
  CHECK(connections_of("try: socket.socket().bind(tcp)\nexcept OSError: blocking()") == tcp);
  CHECK(connections_of("try: socket.socket(socket.AF_UNIX).bind(hidden)\nexcept OSError: by_name()").size() == 1);
}

TEST_CASE("talk within the job is no connection") {
  SandboxRig rig;
  const auto seen = rig.observe_python(std::string(python_servers) + std::string(python_clients) + R"(
if os.fork() == 0:
    blocking(); nonblocking(); datagram(); message(); connected(); by_path(); by_name(); os._exit(0)
assert os.wait()[1] == 0
servers[1].sendto(b"reply", servers[1].getsockname())
left, right = socket.socketpair(); left.sendmsg([b"x"]); right.send(b"x")
print(f"127.0.0.1:{tcp[1]} 127.0.0.1:{udp[1]}", end=""))");
  const auto ports = split(seen.out, ' ');
  const std::set<std::string> own{std::string(ports.at(0)), std::string(ports.at(1)), rig.path("daemon"),
                                  "@" + rig.root()};

  CHECK(seen.observation.listening == Words(own.begin(), own.end()));
  CHECK(unanswered_in(seen).empty());
  CHECK(seen.observation.connections.empty());
  CHECK(seen.facts("daemon") == "missing consulted written");
}

TEST_CASE("a call that nothing on this machine hears is unanswered") {
  SandboxRig rig;
  const std::string client = GENERATE("blocking", "nonblocking", "datagram", "message", "connected");
  const auto seen = rig.observe_python(std::string(python_clients) + R"(
deaf = socket.socket(); deaf.bind(("127.0.0.1", 0)); tcp = udp = deaf.getsockname()
print(f"127.0.0.1:{tcp[1]}", end="")
socket.if_nameindex()
try: )" + client + "()\nexcept ConnectionRefusedError: pass");

  CHECK(seen.observation.connections.empty());
  CHECK(seen.observation.listening.empty());
  CHECK(unanswered_in(seen) == Words{seen.out});
  CHECK_FALSE(is_answered(seen.out));
}

TEST_CASE("a Unix socket that is missing or has lost its server is unanswered") {
  SandboxRig rig;
  rig.observe_python("socket.socket(socket.AF_UNIX).bind('abandoned')");
  const auto seen = rig.observe_python(R"(
for name in "abandoned", "no/daemon", b"\0" + os.getcwdb(): assert socket.socket(socket.AF_UNIX).connect_ex(name) != 0)");

  CHECK(seen.observation.connections.empty());
  CHECK(unanswered_in(seen) == Words{rig.path("abandoned"), rig.path("no/daemon"), "@" + rig.root()});
  CHECK(seen.facts("no/daemon") == "missing consulted");
  for (const std::string& address : unanswered_in(seen)) {
    CHECK_FALSE(is_answered(address));
  }
}

TEST_CASE("polling for the job's own server leaves nothing unanswered") {
  SandboxRig rig;
  const auto seen = rig.observe_python(R"(
server = socket.socket(); server.bind(("127.0.0.1", 0))
assert socket.socket().connect_ex(server.getsockname()) != 0
assert socket.socket(socket.AF_UNIX).connect_ex("late") != 0
server.listen()
named = socket.socket(socket.AF_UNIX); named.bind("late"); named.listen())");

  CHECK(unanswered_in(seen).empty());
  CHECK(seen.observation.listening.size() == 2);
}

TEST_CASE("a failed call to another machine is a connection") {
  SandboxRig rig;

  // There is no such descriptor, so nothing is sent.
  const auto seen =
      rig.observe_python("assert libc.connect(-1, bytes([2, 0, 0, 80, 203, 0, 113, 9] + [0] * 8), 16) < 0");

  CHECK(seen.observation.connections == Words{"203.0.113.9:80"});
  CHECK(unanswered_in(seen).empty());
}

TEST_CASE("an address leads to a listener by its name, or by its port on this machine") {
  CHECK(leads_to("127.0.0.1:5432", "0.0.0.0:5432"));
  CHECK(leads_to("[::1]:5432", "127.0.0.1:5432"));
  CHECK(leads_to("127.0.0.1:5432", "[::]:5432"));
  CHECK(leads_to("/run/db", "/run/db"));
  CHECK(leads_to("@db", "@db"));

  CHECK_FALSE(leads_to("127.0.0.1:5433", "127.0.0.1:5432"));
  CHECK_FALSE(leads_to("203.0.113.9:5432", "0.0.0.0:5432"));
  CHECK_FALSE(leads_to("224.0.0.251:5353", "0.0.0.0:5353"));
  CHECK_FALSE(leads_to("/run/db:5432", "127.0.0.1:5432"));
}

}  // namespace assay::test
