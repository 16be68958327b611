// `assay cache unbind`.
#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "sandbox/executors/docker_daemon.hpp"
#include "stores/verify/daemon_bindings.hpp"
#include "stores/verify/places.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

struct UnbindFlags {
  std::string id;
  std::string endpoint;
  std::string format = "text";
};

std::string describe_bindings(const DaemonBindings& bindings) {
  std::string lines;
  for (const DaemonBinding& binding : bindings.list()) {
    lines += fmt::format("\n  {}  {}", printable(binding.daemon_id), printable(binding.repository));
  }
  return lines.empty() ? "no daemon is bound" : "these are bound:" + lines;
}

int unbind_daemon(const UnbindFlags& flags) {
  const DaemonBindings bindings(VerifyPlaces::of_user().daemons());
  if (flags.id.empty() == flags.endpoint.empty()) {
    throw UsageError("name one daemon, by its ID or with --daemon; {}", describe_bindings(bindings));
  }

  const std::string id = flags.id.empty() ? DockerDaemon(flags.endpoint).id() : flags.id;
  const bool was_bound = bindings.unbind(id);
  if (!was_bound && !flags.id.empty()) {
    throw UsageError("no binding has the ID {}; {}", printable(id), describe_bindings(bindings));
  }

  if (flags.format == "json") {
    fmt::print("{}", dump_json({{"daemon_id", id}, {"was_bound", was_bound}}));
  } else {
    fmt::print("The daemon {} {}. Its images and build cache are as they were.\n", printable(id),
               was_bound ? "is free for another repository" : "was not bound");
  }
  return 0;
}

}  // namespace

Command cache_unbind_command() {
  const auto flags = std::make_shared<UnbindFlags>();
  return {.name = "unbind",
          .summary = "Free a Docker daemon for another repository",
          .examples = {"assay cache unbind --daemon unix:///run/ci-docker.sock"},
          .options = {{"ID", "The daemon's ID, for one that no longer answers", &flags->id, "ID"},
                      {"--daemon", "The daemon's endpoint", &flags->endpoint, "ENDPOINT"},
                      format_option(flags->format)},
          .run = [flags] { return unbind_daemon(*flags); }};
}

}  // namespace assay
