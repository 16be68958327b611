#include "tests/harness/waiting.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <thread>

#include "support/clock.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace assay::test {
namespace {

/// What a pipe holds at the least.
constexpr std::size_t gate_tickets = 4096;

}  // namespace

void wait_until(std::string_view what, const std::function<bool()>& condition, std::chrono::seconds limit) {
  const Stopwatch stopwatch;

  while (!condition()) {
    if (stopwatch.elapsed() > limit) {
      throw Error("still waiting for {} after {}", what, format_duration(limit));
    }
    std::this_thread::sleep_for(std::clamp(stopwatch.elapsed() / 10, Duration(200), Duration(20'000)));
  }
}

bool is_alive(pid_t process) {
  try {
    const std::string status = read_file(fmt::format("/proc/{}/stat", process));
    const std::size_t name_end = status.rfind(')');
    return name_end != std::string::npos && status.at(name_end + 2) != 'Z';
  } catch (const Error&) {
    return false;
  }
}

Gate::Gate(std::string path) : path_(std::move(path)) {
  if (::mkfifo(path_.c_str(), 0666) != 0) {
    throw_errno("cannot create {}", path_);
  }

  fifo_ = Descriptor::open(path_, O_RDWR | O_NONBLOCK);
  write_file(path_ + ".arrivals", "");
}

std::string Gate::command() const {
  return fmt::format("{{ echo >> {0}.arrivals; read -r _; }} < {0}", shell_quote(path_));
}

int Gate::arrivals() const {
  return static_cast<int>(read_file(path_ + ".arrivals").size());
}

void Gate::await_arrivals(int count) const {
  wait_until(fmt::format("{} at {}", counted(count, "arrival"), path_), [&] { return arrivals() >= count; });
}

void Gate::open() const {
  write_all(fifo_.get(), std::string(gate_tickets, '\n'));
}

void Gate::admit_one() const {
  write_all(fifo_.get(), "\n");
}

void Gate::close() const {
  std::array<char, gate_tickets> tickets{};
  while (::read(fifo_.get(), tickets.data(), tickets.size()) > 0) {}
}

}  // namespace assay::test
