#include "tests/sandbox/sandbox_rig.hpp"

#include <asio/co_spawn.hpp>
#include <asio/io_context.hpp>

#include <algorithm>

#include "sandbox/local_executor.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay::test {
namespace {

asio::awaitable<Executed> gather_output(Process* process) {
  Executed executed;
  for (;;) {
    auto piece = co_await process->next();
    if (const auto* chunk = std::get_if<Chunk>(&piece)) {
      (chunk->stream == Stream::out ? executed.out : executed.err) += chunk->bytes;
    } else {
      executed.exit = std::get<Exit>(std::move(piece));
      co_return executed;
    }
  }
}

const Access* find_access(const Sighting& sighting, std::string_view path) {
  const auto& accesses = sighting.observation.accesses;
  const auto found = std::ranges::find(accesses, join_path(sighting.root, path), &Access::path);
  return found == accesses.end() ? nullptr : &*found;
}

}  // namespace

const Access& Sighting::at(std::string_view path) const {
  const Access* access = find_access(*this, path);
  if (access == nullptr) {
    throw Error("{} was not touched", path);
  }
  return *access;
}

std::string Sighting::facts(std::string_view path) const {
  const Access* access = find_access(*this, path);
  if (access == nullptr) {
    return "untouched";
  }

  const std::vector<std::pair<bool, std::string>> flags{{!access->before.exists(), "missing"},
                                                        {access->consulted, "consulted"},
                                                        {access->opened, "opened"},
                                                        {access->executed, "executed"},
                                                        {access->only_looked_at, "only_looked"},
                                                        {access->written, "written"},
                                                        {access->climbed, "climbed"},
                                                        {access->unstable, "unstable"},
                                                        {access->listing.has_value(), "listed"}};
  std::string names;
  for (const auto& [is_set, name] : flags) {
    if (is_set) {
      names += (names.empty() ? "" : " ") + name;
    }
  }
  return names;
}

SandboxRig::SandboxRig() : context_(std::make_unique<asio::io_context>()), executor_(make_local_executor(*context_)) {}

SandboxRig::~SandboxRig() = default;

Launch SandboxRig::shell(const std::string& command) {
  return {.argv = {"/bin/sh", "-c", command}, .root = root(), .env = {env().begin(), env().end()}};
}

std::unique_ptr<Process> SandboxRig::begin(Launch launch) {
  return executor_->start(std::move(launch));
}

Executed SandboxRig::await_end(Process& process) {
  auto result = std::make_shared<std::optional<Executed>>();
  asio::co_spawn(*context_, gather_output(&process), [result](const std::exception_ptr& error, Executed executed) {
    if (error) {
      std::rethrow_exception(error);
    }
    *result = std::move(executed);
  });

  context_->restart();
  while (!*result) {
    if (context_->run_one_for(time_limit) == 0) {
      throw Error("still waiting for a command to end");
    }
  }
  return **std::move(result);
}

Executed SandboxRig::execute(Launch launch) {
  return await_end(*begin(std::move(launch)));
}

Sighting SandboxRig::observe(const std::string& command, Observation::Coverage coverage) {
  Launch launch = shell(command);
  launch.observe = true;
  const Executed executed = execute(launch);

  INFO(command << "\n" << executed.err << executed.exit.error);
  REQUIRE(executed.exit.observation);
  INFO(executed.exit.observation->gap);
  REQUIRE(executed.exit.observation->coverage == coverage);
  REQUIRE(executed.exit.code == 0);
  return {root(), executed.out, *executed.exit.observation};
}

Sighting SandboxRig::observe_python(const std::string& code, Observation::Coverage coverage) {
  const std::string preamble = "import ctypes, os, socket\nlibc = ctypes.CDLL(None, use_errno=True)\n";
  return observe("python3 -I -S -c " + shell_quote(preamble + code), coverage);
}

void SandboxRig::compile(const std::string& name, std::string_view source, const std::string& flags) const {
  sh("cc -D_GNU_SOURCE -x c - -o " + name + " " + flags, {.input = std::string(source)});
}

}  // namespace assay::test
