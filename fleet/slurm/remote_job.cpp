#include "fleet/slurm/remote_job.hpp"

#include <unordered_set>

#include "fleet/slurm/remote_result.hpp"
#include "stores/bundle/admission.hpp"
#include "stores/bundle/stream.hpp"
#include "support/diagnostics.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr Duration step_exit_time_limit = std::chrono::seconds(3);

class RemoteAttempt {
 public:
  RemoteAttempt(RemoteContext& context, RemoteJob job, const StopRequest& stop, const RemoteListener& listener)
      : context_(context),
        job_(std::move(job)),
        stop_(stop),
        listener_(listener),
        reservation_(context.cluster, job_.name, job_.cpus, stop),
        staging_(reservation_.staging()) {
    job_.order.replica = reservation_.replica().number;
    job_.order.hidden = context.mirror.hidden();
  }

  RemoteAttempt(const RemoteAttempt&) = delete;
  RemoteAttempt& operator=(const RemoteAttempt&) = delete;

  /// The reservation is free only when Slurm knows that the step is over.
  ~RemoteAttempt() {
    if (step_ && greeted_) {
      step_->end(step_exit_time_limit);
    }
  }

  Exit make() {
    try {
      set_out();
      StepOutcome outcome = follow();
      step_->close_input();
      note_changes(outcome);
      Exit exit = apply_remote_result(std::move(outcome),
                                      {context_, job_.order, staging_.node(), listener_, arrivals_, taken_at_ns_});
      keep_replica_once_saved();
      return exit;
    } catch (const SlurmSilence& failure) {
      step_.reset();
      return lose_node(failure, true);
    } catch (const SlurmFailure& failure) {
      return lose_node(failure, false);
    } catch (const DecodeError& failure) {
      return lose_node(failure, false);
    }
  }

 private:
  Exit lose_node(const Error& cause, bool fell_silent) {
    const std::string reason =
        fmt::format("the node {} {} ({})", staging_.node(), started_ ? "was lost" : "could not start it", cause.what());
    return {.error = reason, .lost = reservation_.report_loss(reason, started_, fell_silent)};
  }

  /// The workspace is scanned while Slurm starts the step.
  void set_out() {
    step_.emplace(staging_.step(job_.name, reservation_.cpus(), stop_), staging_.allocation().longest_silence());
    ReplicaUpdate update = context_.mirror.catch_up(reservation_.replica(), job_.scan_extent);
    taken_at_ns_ = update.taken_at_ns;
    staging_.allocation().await_greeting(*step_, step_greeting, stop_);
    greeted_ = true;

    StreamWriter to_node([this](std::string_view bytes) { step_->write(bytes, stop_); }, step_compression_level);
    to_node.put(StepRecord::order, encode(job_.order));

    std::unique_lock sending(staging_.sending);
    const std::size_t sent = send_contents(update.files, to_node);
    diagnose("{}: goes to {} with {} and {}", printable(job_.name), staging_.node(),
             counted(update.files.size(), "path"), counted(sent, "new content"));
    if (sent == 0) {
      sending.unlock();
    }

    to_node.put(StepRecord::files, encode(update.files));
    to_node.flush();
    while (from_node_.next<StepRecord>() != StepRecord::stored) {}
    if (sending) {
      note_places(decode<std::vector<ContentPlace>>(from_node_.body()));
    }
  }

  /// With the lock on sending.
  void note_places(const std::vector<ContentPlace>& places) {
    for (const ContentPlace& place : places) {
      staging_.contents.emplace(place.content, place);
    }
  }

  /// A file may have changed since the scan, as a service's log does. It goes as it is now. Gives how many went.
  std::size_t send_contents(Tree& files, StreamWriter& to_node) {
    const StepSink sink = [&](StepRecord kind, std::string_view body) { to_node.put(kind, body); };
    std::unordered_set<Digest> sent;
    std::vector<ContentPlace> there;

    for (TreeFile& file : files) {
      Digest& content = file.state.content;
      if (!file.is(FileKind::file) || sent.contains(content)) {
        continue;
      }
      if (const auto known = staging_.contents.find(content); known != staging_.contents.end()) {
        there.push_back(known->second);
        continue;
      }

      const std::optional<Digest> found = send_content(context_.mirror.root(), file.path, sink);
      if (found != content) {
        reservation_.replica().dirty_paths.push_back(file.path);
      }
      if (found) {
        content = *found;
        sent.insert(content);
      } else {
        file = {.path = file.path};
      }
    }

    to_node.put(StepRecord::places, encode(there));
    return sent.size();
  }

  /// A running job is asked to end, and its last words and files still come back. Any other is abandoned.
  std::string_view read_from_node() {
    for (bool must_tell = false;; must_tell = true) {
      try {
        if (must_tell) {
          step_->write("!", stop_);
        }
        return step_->read(stop_);
      } catch (const Interrupted&) {
        if (!started_ || stop_.level() == StopRequest::Level::kill) {
          throw;
        }
      }
    }
  }

  StepOutcome follow() {
    for (;;) {
      const auto kind = from_node_.next<StepRecord>();
      const std::string& body = from_node_.body();

      switch (kind) {
        case StepRecord::started:
          started_ = true;
          listener_.on_start();
          break;
        case StepRecord::out:
        case StepRecord::err:
          listener_.on_output({kind == StepRecord::out ? Stream::out : Stream::err, body});
          break;
        case StepRecord::piece:
          arrivals_.append(body);
          break;
        case StepRecord::end_of_content:
          arrivals_.finish();
          break;
        case StepRecord::outcome:
          return decode<StepOutcome>(body);
        case StepRecord::alive:
          break;
        default:
          throw DecodeError("it sent a record of an unknown kind");
      }
    }
  }

  /// Both the node and the replica now have what the job wrote.
  void note_changes(const StepOutcome& outcome) {
    for (const TreeChange& change : outcome.changes) {
      if (!is_plain_path(change.path())) {
        throw DecodeError("it sent the path {}", printable(change.path()));
      }
      reservation_.replica().dirty_paths.push_back(change.path());
    }

    const std::scoped_lock sending(staging_.sending);
    note_places(outcome.places);
  }

  /// The job has ended and its changes are made, so a fault now costs only the replica.
  void keep_replica_once_saved() {
    try {
      while (from_node_.next<StepRecord>() != StepRecord::saved) {}
      reservation_.keep_replica();
    } catch (const std::exception& error) {
      diagnose("{}: its replica is given up: {}", printable(job_.name), error.what());
    }
  }

  RemoteContext& context_;
  RemoteJob job_;
  const StopRequest& stop_;
  const RemoteListener& listener_;

  Cluster::Reservation reservation_;
  NodeStaging& staging_;
  TemporaryFolder arrivals_folder_;
  ContentFolder arrivals_{arrivals_folder_.path()};
  std::optional<SlurmCommand> step_;
  StreamReader from_node_{decompressed([this] { return read_from_node(); }), largest_step_record};

  std::int64_t taken_at_ns_ = 0;
  bool greeted_ = false;
  bool started_ = false;
};

}  // namespace

Exit run_remotely(RemoteContext& context, RemoteJob job, const StopRequest& stop, const RemoteListener& listener) {
  try {
    return RemoteAttempt(context, std::move(job), stop, listener).make();
  } catch (const Interrupted&) {
    return {.error = "it was stopped before it had ended on a node"};
  } catch (const std::exception& error) {
    return {.error = error.what()};
  }
}

}  // namespace assay
