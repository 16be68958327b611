#include "orchestrator/setup_steps.hpp"

#include <asio/co_spawn.hpp>
#include <asio/io_context.hpp>

#include "sandbox/executor.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t step_output_limit = std::size_t{16} << 20;

asio::awaitable<Exit> collect_step_output(Process* process, ProgramResult* result) {
  std::variant<Chunk, Exit> next = co_await process->next();
  while (const auto* chunk = std::get_if<Chunk>(&next)) {
    (chunk->stream == Stream::out ? result->out : result->err) += chunk->bytes;
    if (result->out.size() + result->err.size() > step_output_limit) {
      co_return Exit{.error = "it printed more than 16 MiB"};
    }
    next = co_await process->next();
  }
  co_return std::get<Exit>(std::move(next));
}

ProgramResult run_setup_step(EventLoop& loop, Executor& executor, const Launch& launch) {
  stop_if_interrupted(loop);
  const auto process = executor.start(launch);

  ProgramResult result;
  std::optional<Exit> exit;
  asio::co_spawn(loop.context(), collect_step_output(process.get(), &result),
                 [&](const std::exception_ptr& failure, Exit ended) {
                   exit = failure ? Exit{.error = "its output was lost"} : std::move(ended);
                 });
  loop.run_until([&] { return exit.has_value(); },
                 [&](unsigned signals) { signals == 1 ? process->terminate() : process->kill(); });

  stop_if_interrupted(loop);
  const Exit ended = std::move(exit).value_or(Exit());
  if (!ended.error.empty()) {
    throw UsageError("`{}`, which is needed before the checks, failed: {}", printable(launch.argv.front()),
                     ended.error);
  }
  result.code = ended.code;
  return result;
}

}  // namespace

RunStep step_runner(EventLoop& loop, Executor& executor, std::string root) {
  return [&loop, &executor, root = std::move(root)](const Arguments& argv, const Environment& environment) {
    const Job job{.name = "set-up", .argv = argv};
    return run_setup_step(loop, executor, {.job = &job, .argv = argv, .root = root, .env = environment});
  };
}

void stop_if_interrupted(EventLoop& loop) {
  if (loop.signal() != 0) {
    throw Error("interrupted before any check ran");
  }
}

}  // namespace assay
