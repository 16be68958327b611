#include "sandbox/observer/tracer.hpp"

#include <sched.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "sandbox/observer/filter.hpp"
#include "sandbox/observer/restart.hpp"
#include "sandbox/observer/tracee.hpp"
#include "sandbox/observer/tracing_conflict.hpp"
#include "support/files.hpp"

namespace assay {
namespace {

constexpr int call_stop_signal = SIGTRAP | 0x80;

/// Absent if the thread has been killed meanwhile.
std::optional<__ptrace_syscall_info> stopped_call_of(pid_t thread) {
  __ptrace_syscall_info info{};
  if (::ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info) > 0) {
    return info;
  }
  if (errno != ESRCH) {
    throw_errno("ptrace does not describe calls before Linux 5.3");
  }
  return std::nullopt;
}

}  // namespace

Tracer::Tracer(const std::string& workspace, GiveUp give_up) : files_(real_path(workspace), std::move(give_up)) {}

/// Whatever goes wrong in following a call, the job goes on.
void Tracer::guarded(const auto& work) {
  try {
    work();
  } catch (const TracingConflict& conflict) {
    constexpr auto needs_tracing = Observation::Coverage::needs_tracing;
    if (std::exchange(observation_.coverage, needs_tracing) != needs_tracing) {
      observation_.gap = conflict.what();
    }
  } catch (const std::exception& error) {
    note_gap(error.what());
  }
}

bool Tracer::probe(const std::string& path) {
  bool may_exist = true;
  guarded([&] { may_exist = files_.probe(path); });
  return may_exist;
}

void Tracer::attach(pid_t process, Listener& listener) {
  constexpr long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL | PTRACE_O_TRACECLONE |
                           PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
  if (::ptrace(PTRACE_SEIZE, process, nullptr, options) != 0) {
    throw_errno("ptrace is not available");
  }

  listener_ = &listener;
  listener.hand_to([this](const Call& call) { guarded([&] { on_call(call); }); });
}

void Tracer::stop_listening() {
  if (listener_ != nullptr) {
    listener_->hand_to({});
  }
}

void Tracer::note_gap(std::string reason) {
  if (observation_.coverage == Observation::Coverage::complete) {
    observation_.coverage = Observation::Coverage::incomplete;
    observation_.gap = std::move(reason);
  }
}

void Tracer::on_wait(pid_t thread, int status) {
  if (listener_ == nullptr) {
    return;
  }

  auto paused = listener_->pause();
  if (!WIFSTOPPED(status)) {
    files_.thread_ended(thread);
    other_tracers_.thread_ended(thread);
    return;
  }

  const int event = status >> 16;
  const int signal = WSTOPSIG(status);
  Resumption resumption;

  if (event == PTRACE_EVENT_SECCOMP) {
    guarded([&] { resumption.request = on_filter_stop(thread) ? PTRACE_SYSCALL : PTRACE_CONT; });
  } else if (event != 0) {
    // Job control has stopped it, and it stays so until SIGCONT. Any other event is a new thread or its parent.
    resumption.request = event == PTRACE_EVENT_STOP && signal != SIGTRAP ? PTRACE_LISTEN : PTRACE_CONT;
  } else if (signal == call_stop_signal) {
    guarded([&] { on_call_stop(thread); });
  } else {
    guarded([&] { on_signal_stop(thread); });
    resumption.signal = signal;
  }

  paused.unlock();
  other_tracers_.resume(thread, resumption);
}

Observation Tracer::finish() {
  stop_listening();
  observation_.accesses = files_.take_accesses();
  sockets_.report(observation_);
  return std::move(observation_);
}

/// Returns whether the call's result is needed.
bool Tracer::on_call(const Call& call) {
  const CallRule* rule = rule_for_call(call.number);
  if (rule == nullptr) {
    return false;
  }

  switch (rule->effect) {
    case CallEffect::clone:
      if ((read_tracee_value<std::uint64_t>(call.thread, call.argument(0)).value_or(0) & CLONE_UNTRACED) != 0) {
        throw TracingConflict("it starts a process that cannot be traced");
      }
      return false;
    case CallEffect::untraced_clone:
      other_tracers_.on_untraced_clone(call);
      return false;
    case CallEffect::trace:
      other_tracers_.on_ptrace(call, listener_->is_started());
      return false;
    case CallEffect::second_listener:
      throw TracingConflict("it uses a seccomp listener");
    case CallEffect::escape:
      throw Error("it calls {}", rule->name);
    default:
      break;
  }

  if (rule->is_on_socket()) {
    return sockets_.on_entry(call, *rule);
  }
  files_.record(call, *rule);
  return false;
}

bool Tracer::on_filter_stop(pid_t thread) {
  const auto info = stopped_call_of(thread);
  if (!info) {
    return false;
  }
  if (info->seccomp.ret_data == foreign_call_mark) {
    throw Error("it runs a program of another architecture");
  }
  if (info->seccomp.ret_data != native_call_mark) {
    throw TracingConflict("it has a seccomp filter that calls for a tracer");
  }

  Call call{.thread = thread, .number = static_cast<int>(info->seccomp.nr)};
  std::ranges::copy(info->seccomp.args, call.arguments.begin());
  return on_call(call);
}

void Tracer::on_call_stop(pid_t thread) {
  const auto info = stopped_call_of(thread);
  if (info && info->op == PTRACE_SYSCALL_INFO_ENTRY) {
    Call call{.thread = thread, .number = static_cast<int>(info->entry.nr)};
    std::ranges::copy(info->entry.args, call.arguments.begin());
    other_tracers_.on_call_entry(call);
  } else if (info) {
    other_tracers_.on_call_result(thread);
    sockets_.on_result(thread, info->exit.rval);
  }
}

void Tracer::on_signal_stop(pid_t thread) {
  const auto call = listener_->is_started() ? interrupted_call(thread) : std::nullopt;
  const CallRule* rule = call ? rule_for_call(call->number) : nullptr;
  if (rule != nullptr && rule->is_notifiable() && !files_.is_waiting_in(*call, *rule)) {
    restart_interrupted_call(thread);
  }
}

}  // namespace assay
