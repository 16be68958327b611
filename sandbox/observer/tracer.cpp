#include "sandbox/observer/tracer.hpp"

#include <linux/seccomp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "sandbox/observer/filter.hpp"
#include "sandbox/observer/restart.hpp"
#include "sandbox/observer/tracee.hpp"
#include "support/files.hpp"

namespace assay {
namespace {

constexpr int result_stop_signal = SIGTRAP | 0x80;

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

void resume_tracee(__ptrace_request how, pid_t thread, long signal = 0) {
  ::ptrace(how, thread, nullptr, signal);
}

}  // namespace

Tracer::Tracer(const std::string& workspace) : files_(real_path(workspace)) {}

void Tracer::attach(pid_t process, int listener) {
  constexpr long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL | PTRACE_O_TRACECLONE |
                           PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
  if (::ptrace(PTRACE_SEIZE, process, nullptr, options) != 0) {
    throw_errno("ptrace is not available");
  }
  listener_ = listener;
}

void Tracer::note_gap(std::string reason) {
  if (observation_.coverage == Observation::Coverage::complete) {
    observation_.coverage = Observation::Coverage::incomplete;
    observation_.gap = std::move(reason);
  }
}

/// Whatever goes wrong in following a call, the job goes on. Only a conflict ends it, before that call can run.
void Tracer::guarded(pid_t thread, const auto& work) {
  try {
    work();
  } catch (const TracingConflict& conflict) {
    ::kill(thread, SIGKILL);
    observation_.coverage = Observation::Coverage::needs_tracing;
    observation_.gap = conflict.what();
  } catch (const std::exception& error) {
    note_gap(error.what());
  }
}

void Tracer::on_notification() {
  // A signal may have taken the call back.
  seccomp_notif notice{};
  if (::ioctl(listener_, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) {
    return;
  }

  Call call{.thread = static_cast<pid_t>(notice.pid), .number = notice.data.nr};
  std::ranges::copy(notice.data.args, call.arguments.begin());
  guarded(call.thread, [&] { on_call(call); });

  seccomp_notif_resp answer{.id = notice.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  ::ioctl(listener_, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

void Tracer::on_wait(pid_t thread, int status) {
  if (!WIFSTOPPED(status)) {
    files_.thread_ended(thread);
    return;
  }

  const int event = status >> 16;
  const int signal = WSTOPSIG(status);
  if (event == PTRACE_EVENT_SECCOMP) {
    bool wants_result = false;
    guarded(thread, [&] { wants_result = on_filter_stop(thread); });
    resume_tracee(wants_result ? PTRACE_SYSCALL : PTRACE_CONT, thread);
  } else if (event != 0) {
    // Job control has stopped it, and it stays so until SIGCONT. Any other event is a new thread or its parent.
    resume_tracee(event == PTRACE_EVENT_STOP && signal != SIGTRAP ? PTRACE_LISTEN : PTRACE_CONT, thread);
  } else if (signal == result_stop_signal) {
    guarded(thread, [&] { on_result_stop(thread); });
    resume_tracee(PTRACE_CONT, thread);
  } else {
    guarded(thread, [&] { on_signal_stop(thread); });
    resume_tracee(PTRACE_CONT, thread, signal);
  }
}

Observation Tracer::finish() {
  observation_.accesses = files_.take_accesses();
  observation_.connections = sockets_.connections();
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
        throw TracingConflict("it uses ptrace");
      }
      return false;
    case CallEffect::trace:
      throw TracingConflict("it uses {}", rule->name);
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

void Tracer::on_result_stop(pid_t thread) {
  if (const auto info = stopped_call_of(thread)) {
    sockets_.on_result(thread, info->exit.rval);
  }
}

void Tracer::on_signal_stop(pid_t thread) {
  const auto call = listener_ >= 0 ? interrupted_call(thread) : std::nullopt;
  const CallRule* rule = call ? rule_for_call(call->number) : nullptr;
  if (rule != nullptr && rule->is_notifiable() && !files_.is_waiting_in(*call, *rule)) {
    restart_interrupted_call(thread);
  }
}

}  // namespace assay
