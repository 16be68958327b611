#include "tests/harness/process.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <grp.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "tests/harness/catch.hpp"

namespace assay::test {
namespace {

/// A file with no name. Unlike a pipe it never fills, so nobody has to read while the test waits for something else.
Descriptor capture_file(std::string_view bytes = {}) {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/stream";
  write_file(path, bytes);
  return Descriptor::open(path, O_RDWR | O_APPEND);
}

std::string captured_text(const Descriptor& file) {
  return read_file(fmt::format("/proc/self/fd/{}", file.get()));
}

std::string tail_for_message(const std::string& text) {
  constexpr std::size_t shown = 4000;
  return text.size() > shown ? "..." + text.substr(text.size() - shown) : text;
}

std::vector<char*> exec_pointers(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) {
    pointers.push_back(word.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

/// Runs between `fork` and `exec`, so it allocates nothing.
bool prepare_test_child(const Invocation& invocation, int in, int out, int err) {
  sigset_t none;
  sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
  for (const int number : {SIGINT, SIGQUIT, SIGHUP, SIGTERM, SIGPIPE}) {
    static_cast<void>(std::signal(number, SIG_DFL));
  }

  if (::setsid() < 0 || ::dup2(in, 0) < 0 || ::dup2(out, 1) < 0 || ::dup2(err, 2) < 0) {
    return false;
  }
  if (const auto user = invocation.user; user && (::setgroups(0, nullptr) | ::setgid(*user) | ::setuid(*user)) != 0) {
    return false;
  }
  return ::chdir(invocation.folder.c_str()) == 0;
}

Json find_in_report(const Json& report, const char* list, const char* key, std::string_view name) {
  for (const Json& item : report.at(list)) {
    if (item.at(key).get<std::string>() == name) {
      return item;
    }
  }
  throw Error("no {} in {}", name, tail_for_message(report.dump(2)));
}

}  // namespace

Json Finished::json() const {
  Json document = Json::parse(out, nullptr, false);
  if (document.is_discarded()) {
    throw Error("standard output is not JSON:\n{}\nstandard error:\n{}", tail_for_message(out), tail_for_message(err));
  }
  return document;
}

Json Finished::job(std::string_view name) const {
  return find_in_report(json(), "jobs", "name", name);
}

Json Finished::check(std::string_view name) const {
  return find_in_report(json(), "results", "id", name);
}

Started::Started(const Invocation& invocation)
    : description_(fmt::format("`{}`", fmt::join(invocation.words, " "))), out_(capture_file()), err_(capture_file()) {
  Words words = invocation.words;
  Words assignments;
  for (const auto& [name, value] : invocation.env) {
    assignments.push_back(fmt::format("{}={}", name, value));
  }

  const std::vector<char*> arguments = exec_pointers(words);
  std::vector<char*> variables = exec_pointers(assignments);
  const Descriptor in = capture_file(invocation.input);

  id_ = ::fork();
  if (id_ < 0) {
    throw_errno("cannot start {}", description_);
  }
  if (id_ == 0) {
    if (prepare_test_child(invocation, in.get(), out_.get(), err_.get())) {
      environ = variables.data();
      ::execvp(arguments.front(), arguments.data());
    }
    ::perror(arguments.front());
    ::_exit(127);
  }
}

Started::Started(Started&& other) noexcept
    : description_(std::move(other.description_)),
      out_(std::move(other.out_)),
      err_(std::move(other.err_)),
      id_(std::exchange(other.id_, 0)) {}

Started::~Started() {
  // The child is not reaped yet, so its number cannot have passed to another process.
  if (id_ > 0) {
    ::kill(id_, SIGKILL);
    ::kill(-id_, SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }
}

void Started::signal(int number) const {
  REQUIRE(id_ > 0);
  ::kill(id_, number);
}

void Started::signal_group(int number) const {
  REQUIRE(id_ > 0);
  ::kill(-id_, number);
}

bool Started::running() const {
  siginfo_t ended{};
  return id_ > 0 && ::waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
}

std::string Started::out() const {
  return captured_text(out_);
}

std::string Started::err() const {
  return captured_text(err_);
}

void Started::await_output(std::string_view text) const {
  const auto printed = [&] { return out().find(text) != std::string::npos || err().find(text) != std::string::npos; };
  wait_until(fmt::format("{} to print '{}'", description_, text), [&] { return printed() || !running(); });

  INFO(description_ << " ended without printing '" << text << "':\n" << tail_for_message(out() + err()));
  REQUIRE(printed());
}

Finished Started::finish(int status, std::chrono::seconds limit) {
  REQUIRE(id_ > 0);
  try {
    wait_until(description_, [&] { return !running(); }, limit);
  } catch (const Error& error) {
    FAIL(error.what() << '\n' << tail_for_message(err()));
  }

  int state = 0;
  ::waitpid(std::exchange(id_, 0), &state, 0);
  Finished finished{WIFEXITED(state) ? WEXITSTATUS(state) : 128 + WTERMSIG(state), out(), err()};

  if (status != any_status) {
    INFO(description_ << " wrote:\n" << tail_for_message(finished.out) << '\n' << tail_for_message(finished.err));
    REQUIRE(finished.status == status);
  }
  return finished;
}

Variables own_environment() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::size_t equals = assignment.find('=');
    variables.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  return variables;
}

}  // namespace assay::test
