// The program's entry: it makes the process safe to work in, and turns errors into messages and exit statuses.
#include "sandbox/supervisor/main.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>

#include "cli/parser.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace assay {

namespace {

/// Otherwise the next file that we open would take a closed one's number, and receive our messages.
void open_standard_descriptors() {
  for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
    if (::fcntl(number, F_GETFD) < 0 && ::open("/dev/null", O_RDWR) != number) {
      throw_errno("cannot open /dev/null");
    }
  }
}

/// A closed pipe and a limit on file size become errors of the write that meets them.
void ignore_write_signals() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (std::signal(signal, SIG_IGN) == SIG_ERR) {
      throw_errno("cannot ignore signal {}", signal);
    }
  }
}

bool is_closed_output(const std::exception& error) {
  const auto* ours = dynamic_cast<const SystemError*>(&error);
  const auto* standard = dynamic_cast<const std::system_error*>(&error);
  const bool broken =
      (ours != nullptr && ours->code() == EPIPE) || (standard != nullptr && standard->code() == std::errc::broken_pipe);
  pollfd output{.fd = STDOUT_FILENO};
  return broken && ::poll(&output, 1, 0) == 1;
}

int report_failure(const std::exception& error) {
  if (is_closed_output(error)) {
    return 128 + SIGPIPE;
  }

  std::string text = "assay: ";
  for (std::string_view rest = error.what(); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    text += printable(line) + '\n';
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  static_cast<void>(std::fputs(text.c_str(), stderr));

  return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
}

int run_assay(const std::vector<std::string>& words) {
  open_standard_descriptors();
  ignore_write_signals();

  const int status = run_command_line(root_command(), words);
  if (std::fflush(stdout) != 0) {
    throw_errno("cannot write to standard output");
  }
  return status;
}

}  // namespace
}  // namespace assay

int main(int count, char** words) {
  try {
    if (count > 1 && words[1] == assay::supervisor_argument) {
      return assay::supervisor_main();
    }
    return assay::run_assay({words + std::min(count, 1), words + count});
  } catch (const std::exception& error) {
    return assay::report_failure(error);
  }
}
