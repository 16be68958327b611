#include "sandbox/observer/other_tracers.hpp"

#include <elf.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <vector>

#include "sandbox/observer/registers.hpp"
#include "sandbox/observer/tracee.hpp"
#include "sandbox/observer/tracing_conflict.hpp"

namespace assay {
namespace {

/// PTRACE_GETREGS, which arm64 lacks.
constexpr int get_general_registers = 12;

void give_to_leak_checker(pid_t checker, std::uint64_t address, const iovec& ours) {
  const iovec theirs{reinterpret_cast<void*>(address), ours.iov_len};
  if (::process_vm_writev(checker, &ours, 1, &theirs, 1, 0) < 0 && errno != ESRCH) {
    throw TracingConflict("it uses ptrace");
  }
}

/// Returns how many bytes it has put at `place` in the checker's memory, or a negative error number.
std::int64_t copy_registers(pid_t checker, pid_t target, std::uint64_t kind, const iovec& place) {
  constexpr std::size_t more_than_any_set = 1 << 20;
  std::vector<char> bytes(std::min(place.iov_len, more_than_any_set));
  iovec ours{bytes.data(), bytes.size()};
  if (::ptrace(PTRACE_GETREGSET, target, kind, &ours) != 0) {
    return -errno;
  }

  give_to_leak_checker(checker, reinterpret_cast<std::uint64_t>(place.iov_base), ours);
  return static_cast<std::int64_t>(ours.iov_len);
}

std::int64_t answer_request_for_registers(const Call& call) {
  const pid_t target = call.integer(1);
  if (call.integer(0) == get_general_registers) {
    const iovec place{reinterpret_cast<void*>(call.argument(3)), sizeof(user_regs_struct)};
    return std::min<std::int64_t>(copy_registers(call.thread, target, NT_PRSTATUS, place), 0);
  }

  iovec place = read_tracee_value<iovec>(call.thread, call.argument(3)).value_or(iovec{});
  const std::int64_t size = copy_registers(call.thread, target, call.argument(2), place);
  if (size < 0) {
    return size;
  }

  place.iov_len = static_cast<std::size_t>(size);
  give_to_leak_checker(call.thread, call.argument(3), {&place, sizeof place});
  return 0;
}

}  // namespace

void OtherTracers::on_untraced_clone(const Call& call) {
  checked_processes_.insert(process_of(call.thread));
  set_first_argument(call.thread, call.argument(0) & ~static_cast<std::uint64_t>(CLONE_UNTRACED));
}

void OtherTracers::on_ptrace(const Call& call, bool has_listener) {
  const int request = call.integer(0);
  const pid_t target = call.integer(1);

  if (request == PTRACE_TRACEME) {
    // For a child of ours, the new tracer would be one of our own threads.
    leaving_ = has_listener && tracee_status(call.thread, "PPid") != ::getpid() ? call.thread : 0;
    throw TracingConflict("it uses ptrace");
  }

  // Any other request needs one of these first. One for a thread that is not there fails with us as without.
  if ((request != PTRACE_ATTACH && request != PTRACE_SEIZE) || !is_live_thread(target)) {
    return;
  }

  if (request == PTRACE_ATTACH && is_leak_checker_of(call.thread, target)) {
    leak_checkers_[call.thread] = call;
    ask_to_stop(target, {.caller = call.thread});
    return;
  }

  if (has_listener && process_of(target) != process_of(call.thread)) {
    ask_to_stop(target, {.caller = call.thread, .for_debugger = true});
  }
  throw TracingConflict("it uses ptrace");
}

void OtherTracers::on_call_entry(const Call& call) {
  if (const auto checker = leak_checkers_.find(call.thread); checker != leak_checkers_.end()) {
    checker->second = call;
  }
}

void OtherTracers::on_call_result(pid_t thread) {
  const auto checker = leak_checkers_.find(thread);
  if (const auto result = checker == leak_checkers_.end() ? std::nullopt : act_for_leak_checker(checker->second)) {
    set_call_result(thread, *result);
  }
}

void OtherTracers::resume(pid_t thread, Resumption resumption) {
  if (const auto target = targets_.find(thread); target != targets_.end()) {
    const pid_t caller = target->second.caller;
    target->second.held = resumption;
    if (target->second.for_debugger) {
      targets_.erase(target);
      ::ptrace(PTRACE_DETACH, thread, nullptr, resumption.signal);
    }
    resume(caller, {});
    return;
  }

  if (std::exchange(leaving_, 0) == thread) {
    resumption.request = PTRACE_DETACH;
  } else if (resumption.request == PTRACE_CONT && leak_checkers_.contains(thread)) {
    resumption.request = PTRACE_SYSCALL;
  }
  if (!is_waiting(thread)) {
    ::ptrace(resumption.request, thread, nullptr, resumption.signal);
  }
}

void OtherTracers::thread_ended(pid_t thread) {
  checked_processes_.erase(thread);
  leak_checkers_.erase(thread);
  if (const auto target = targets_.extract(thread); target && !target.mapped().held) {
    resume(target.mapped().caller, {});
  }

  for (auto next = targets_.begin(); next != targets_.end();) {
    if (const auto target = next++; target->second.caller == thread) {
      let_go(target->first);
    }
  }
}

bool OtherTracers::is_leak_checker_of(pid_t caller, pid_t target) const {
  const pid_t process = process_of(target);
  return checked_processes_.contains(process) && tracee_status(caller, "PPid") == process;
}

bool OtherTracers::is_waiting(pid_t caller) const {
  return std::ranges::any_of(targets_,
                             [&](const auto& target) { return target.second.caller == caller && !target.second.held; });
}

bool OtherTracers::is_holding(pid_t caller, pid_t target) const {
  const auto found = targets_.find(target);
  return found != targets_.end() && found->second.caller == caller && found->second.held;
}

/// One that we keep stopped already would never report another stop.
void OtherTracers::ask_to_stop(pid_t target, Target wanted) {
  if (!targets_.contains(target) && !is_waiting(target) && ::ptrace(PTRACE_INTERRUPT, target, nullptr, nullptr) == 0) {
    targets_.emplace(target, wanted);
  }
}

void OtherTracers::let_go(pid_t target) {
  if (const auto held = targets_.extract(target).mapped().held) {
    resume(target, *held);
  }
}

/// What the call would have returned, had the checker been the tracer. Absent if the kernel's own answer stands.
std::optional<std::int64_t> OtherTracers::act_for_leak_checker(const Call& call) {
  if (call.number == SYS_wait4 && is_holding(call.thread, call.integer(0))) {
    if (int status = W_STOPCODE(SIGSTOP); call.argument(1) != 0) {
      give_to_leak_checker(call.thread, call.argument(1), {&status, sizeof status});
    }
    return call.integer(0);
  }
  if (call.number != SYS_ptrace || !is_holding(call.thread, call.integer(1))) {
    return std::nullopt;
  }

  switch (call.integer(0)) {
    case PTRACE_ATTACH:
      return 0;
    case PTRACE_GETREGSET:
    case get_general_registers:
      return answer_request_for_registers(call);
    case PTRACE_DETACH:
      let_go(call.integer(1));
      return 0;
    default:
      throw TracingConflict("it uses ptrace");
  }
}

}  // namespace assay
