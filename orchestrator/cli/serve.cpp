// `assay serve` hands over to the program `assay-serve`.
#include <unistd.h>

#include <charconv>
#include <cstdint>
#include <memory>

#include "jobs/workspace.hpp"
#include "orchestrator/cli/commands.hpp"
#include "sandbox/helper.hpp"
#include "support/diagnostics.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

void check_port_number(std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  if (error != std::errc() || end != text.end()) {
    throw UsageError("--port takes a number from 0 to 65535, not '{}'", printable(text));
  }
}

int become_server(const std::string& port) {
  check_port_number(port);
  load_workspace(find_workspace_root(current_folder()));  // So that its mistakes are reported as by any command.

  const std::string assay = own_executable();

  for (const char* place : {"assay-serve", "../libexec/assay/assay-serve"}) {
    Arguments argv{join_path(parent_path(assay), place), assay, port, diagnostics_enabled() ? "verbose" : "quiet"};
    ::execv(argv.front().c_str(), as_exec_array(argv).data());
    if (errno != ENOENT) {
      throw_errno("cannot run {}", argv.front());
    }
  }
  throw Error("the program assay-serve is neither beside {} nor in ../libexec/assay", assay);
}

}  // namespace

Command serve_command() {
  const auto port = std::make_shared<std::string>("0");
  return {.name = "serve",
          .summary = "Serve a web page and an HTTP API for runs, logs and the cache",
          .examples = {"assay serve  # then open the URL that it prints",
                       "ASSAY_SERVE_TOKEN=secret assay serve --port 7070  # for scripts and editors"},
          .options = {{"--port", "Listen on this port of 127.0.0.1 (default: any free one)", port.get(), "N"}},
          .run = [port] { return become_server(*port); }};
}

}  // namespace assay
