#include "serve/runs/child_run.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "sandbox/spawn.hpp"
#include "support/error.hpp"

namespace assay {
namespace {

constexpr std::size_t longest_complaint = 16 << 10;

}  // namespace

ChildRun::ChildRun(Arguments argv, const std::string& folder) : errors_(::memfd_create("errors", MFD_CLOEXEC)) {
  if (!errors_) {
    throw_errno("cannot start a run");
  }

  std::promise<pid_t> forked;
  std::future<pid_t> process = forked.get_future();
  parent_ = std::jthread(&ChildRun::parent, this, std::move(argv), folder, std::move(forked));
  process_ = process.get();
}

void ChildRun::parent(Arguments argv, const std::string& folder, std::promise<pid_t> forked) {
  pid_t child = 0;
  try {
    // In a session of its own, Ctrl-C reaches it once, through the server.
    const auto nothing = Descriptor::open("/dev/null", O_RDWR);
    child = spawn({.argv = std::move(argv), .dir = folder, .own_session = true},
                  {nothing.get(), nothing.get(), errors_.get()}, SIGTERM);
  } catch (const Error&) {
    forked.set_exception(std::current_exception());
    return;
  }
  forked.set_value(child);

  siginfo_t ignored{};
  TEMP_FAILURE_RETRY(::waitid(P_PID, child, &ignored, WEXITED | WNOWAIT));

  const std::scoped_lock lock(mutex_);
  int status = 0;
  ::waitpid(child, &status, 0);
  exit_code_ = exit_code_of(status);
}

std::optional<int> ChildRun::exit_code() {
  const std::scoped_lock lock(mutex_);
  return exit_code_;
}

std::string ChildRun::complaint() const {
  std::string text(longest_complaint, '\0');
  text.resize(read_at(errors_.get(), text, 0));
  return text;
}

void ChildRun::stop() {
  const std::scoped_lock lock(mutex_);
  if (!exit_code_) {
    ::kill(process_, SIGTERM);
  }
}

}  // namespace assay
