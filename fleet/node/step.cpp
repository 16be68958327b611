// One job on a node: its replica is brought up to date, it runs as it would locally, and its changes are sent back.

#include <asio/co_spawn.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "fleet/node/heartbeat_stream.hpp"
#include "fleet/node/node.hpp"
#include "fleet/node/replica_folder.hpp"
#include "fleet/remote_observation.hpp"
#include "sandbox/environment.hpp"
#include "sandbox/event_loop.hpp"
#include "sandbox/local_executor.hpp"

namespace assay {
namespace {

/// A file's time comes from a clock that lags by up to a tick.
constexpr std::int64_t file_clock_lag_ns = 10'000'000;

Launch launch_for(const StepOrder& order) {
  Environment environment = order.environment();
  for (const auto& variable : caller_environment()) {
    const std::string& name = variable.first;
    const auto is_wanted = [&](const std::string& pattern) { return name_matches(pattern, name); };
    if ((name.starts_with("SLURM") || name.ends_with("_VISIBLE_DEVICES")) &&
        std::ranges::any_of(order.pass_env, is_wanted)) {
      environment[name] = variable.second;
    }
  }

  return {.argv = order.argv,
          .root = order.root,
          .dir = order.dir,
          .env = std::move(environment),
          .observe = order.observe,
          .terminal = order.terminal};
}

Tree receive_files(StreamReader& from_run, ContentFolder& contents) {
  for (auto kind = from_run.next<StepRecord>(); kind != StepRecord::files; kind = from_run.next<StepRecord>()) {
    if (kind == StepRecord::piece) {
      contents.append(from_run.body());
    } else if (kind == StepRecord::end_of_content) {
      contents.finish();
    } else {
      contents.learn(decode<std::vector<ContentPlace>>(from_run.body()));
    }
  }
  return decode<Tree>(from_run.body());
}

asio::awaitable<Exit> relay_output(Process& process, HeartbeatStream& to_run) {
  std::variant<Chunk, Exit> next = co_await process.next();
  while (const Chunk* chunk = std::get_if<Chunk>(&next)) {
    to_run.send(chunk->stream == Stream::out ? StepRecord::out : StepRecord::err, chunk->bytes);
    next = co_await process.next();
  }
  co_return std::get<Exit>(std::move(next));
}

/// Slurm signals the job too when it ends a step, and a job may answer that with status 0 before our own TERM has come.
/// But on a cancel, a time limit or a preemption, every process gets a CONT before any gets a TERM (see scancel(1), and
/// GraceTime in slurm.conf(5)). So after a CONT we wait to see whether one follows.
class StepEnding {
 public:
  /// Before any second thread, so that a CONT stays pending.
  StepEnding() {
    ::sigemptyset(&herald_);
    ::sigaddset(&herald_, SIGCONT);
    ::pthread_sigmask(SIG_BLOCK, &herald_, nullptr);
  }

  bool has_come(EventLoop& loop) const {
    const timespec at_once{};
    const bool heralded = ::sigtimedwait(&herald_, nullptr, &at_once) == SIGCONT;
    for (const Stopwatch waiting; heralded && loop.signal() == 0 && waiting.elapsed() < std::chrono::seconds(5);) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return loop.signal() != 0;
  }

 private:
  sigset_t herald_{};
};

class StepJob {
 public:
  StepJob(EventLoop& loop, Launch launch)
      : loop_(loop),
        input_(loop.context(), ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)),
        executor_(make_local_executor(loop.context())),
        process_(executor_->start(std::move(launch))) {}

  Exit run(HeartbeatStream& to_run) {
    std::optional<Exit> exit;
    asio::co_spawn(loop_.context(), relay_output(*process_, to_run), [&](const std::exception_ptr& fault, Exit ended) {
      if (fault) {
        std::rethrow_exception(fault);
      }
      exit = std::move(ended);
    });

    listen();
    loop_.run_until([&] { return exit.has_value(); }, [this](unsigned /*count*/) { process_->terminate(); });
    if (abandoned_) {
      throw Error("the run has gone");
    }
    return *std::move(exit);
  }

 private:
  void listen() {
    input_.async_read_some(asio::buffer(buffer_), [this](const std::error_code& error, std::size_t /*size*/) {
      if (error == asio::error_code(asio::error::operation_aborted)) {
        return;
      }

      abandoned_ = static_cast<bool>(error);
      if (abandoned_) {
        process_->kill();
      } else {
        process_->terminate();
        listen();
      }
    });
  }

  EventLoop& loop_;
  asio::posix::stream_descriptor input_;
  std::array<char, 64> buffer_{};
  std::unique_ptr<Executor> executor_;
  std::unique_ptr<Process> process_;
  bool abandoned_ = false;
};

}  // namespace

void serve_step(const std::string& folder) {
  const StepEnding ending;
  const auto in_use = Descriptor::open(folder, O_RDONLY | O_DIRECTORY);
  ::flock(in_use.get(), LOCK_SH);

  write_all(STDOUT_FILENO, fmt::format("{}\n", step_greeting));
  StreamReader from_run(decompressed(bytes_from(STDIN_FILENO)), largest_step_record);
  from_run.next<StepRecord>();
  const auto order = decode<StepOrder>(from_run.body());
  ReplicaFolder replica(folder, order);

  HeartbeatStream to_run;  // Only now: a process with a second thread cannot enter a user namespace.
  Tree files = receive_files(from_run, replica.contents());
  to_run.send(StepRecord::stored, encode(replica.contents().take_added()));
  replica.update(std::move(files));

  ::umask(order.umask);
  EventLoop loop;
  StepOutcome outcome{.started_ns = wall_clock_ns() - file_clock_lag_ns};
  StepJob job(loop, launch_for(order));
  to_run.send(StepRecord::started);
  outcome.exit = job.run(to_run);

  if (outcome.exit.observation) {
    add_digests(*outcome.exit.observation, order, std::bind_front(&ReplicaFolder::content_of, &replica));
  }
  outcome.changes =
      replica.send_changes(outcome.exit, [&](StepRecord kind, std::string_view body) { to_run.put(kind, body); });
  outcome.places = replica.contents().take_added();

  if (ending.has_come(loop)) {
    throw Error("Slurm ended the step");
  }
  to_run.send(StepRecord::outcome, encode(outcome));

  replica.save();  // While the run brings the changes home.
  to_run.send(StepRecord::saved);
}

}  // namespace assay
