// Which talk over sockets counts as a connection to the outside. Every server here is the test's own, on loopback.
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
left, right = socket.socketpair(); left.sendmsg([b"x"]); right.send(b"x"))");

  CHECK(seen.observation.connections.empty());
  CHECK(seen.facts("daemon") == "missing consulted written");
}

TEST_CASE("a refusal, a missing socket and the kernel are no connection") {
  SandboxRig rig;
  const auto seen = rig.observe_python(std::string(python_clients) + R"(
deaf = socket.socket(); deaf.bind(("127.0.0.1", 0)); tcp = deaf.getsockname()
assert socket.socket().connect_ex(tcp) != 0
nonblocking()
assert socket.socket(socket.AF_UNIX).connect_ex("no-daemon") != 0
socket.if_nameindex())");

  CHECK(seen.observation.connections.empty());
  CHECK(seen.facts("no-daemon") == "missing consulted");
}

}  // namespace assay::test
