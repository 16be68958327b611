// `assay serve` hands over to the program `assay-serve`.
#include <unistd.h>

#include <cstdint>
#include <memory>

#include "cli/commands.hpp"
#include "cli/here.hpp"
#include "jobs/syntax/keys.hpp"
#include "sandbox/program.hpp"
#include "support/diagnostics.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

int become_server(const std::string& port) {
  if (!whole_number(port, port_bounds.most)) {
    throw UsageError("--port takes a number from 0 to {}, not '{}'", port_bounds.most, printable(port));
  }
  workspace_here();  // So that its mistakes are reported as by any command.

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
