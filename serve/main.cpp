// The entry of `assay-serve`, which `assay serve` becomes: assay-serve ASSAY PORT verbose|quiet.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "serve/api/router.hpp"
#include "serve/http/access.hpp"
#include "serve/http/server.hpp"
#include "support/descriptor.hpp"
#include "support/diagnostics.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t random_token_bytes = 24;

/// Empty if the user chose none.
std::string chosen_token() {
  const char* value = std::getenv("ASSAY_SERVE_TOKEN");  // NOLINT(concurrency-mt-unsafe): no thread has started
  std::string token = value == nullptr ? "" : value;
  if (!std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter <= '~'; })) {
    throw UsageError("ASSAY_SERVE_TOKEN may hold only ASCII letters, digits and punctuation");
  }
  return token;
}

/// Blocked before any thread starts, so that they reach `sigwait` alone. What we were told to ignore stays ignored.
sigset_t block_ending_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current{};
    if (::sigaction(signal, nullptr, &current) == 0 && current.sa_handler != SIG_IGN) {
      ::sigaddset(&signals, signal);
    }
  }
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

int serve_workspace(const std::string& assay, std::uint16_t port) {
  const std::string chosen = chosen_token();
  const std::string token = chosen.empty() ? random_hex(random_token_bytes) : chosen;
  const sigset_t ending = block_ending_signals();

  ApiServices services(assay, find_workspace_root(current_folder()));
  const HttpServer server(port,
                          {.admit = [&](const HttpRequest& request) { check_access(request, token); },
                           .answer = [&](const HttpRequest& request) { return answer_request(services, request); }});

  // A fragment stays in the browser. A token that the user chose may be in use elsewhere, so it is not printed.
  write_all(STDERR_FILENO, fmt::format("Serving {} until Ctrl-C\n", printable(services.root)));
  write_all(STDOUT_FILENO,
            fmt::format("http://127.0.0.1:{}/{}\n", server.port(), chosen.empty() ? "#token=" + token : ""));

  int signal = 0;
  ::sigwait(&ending, &signal);

  // A second signal does not wait for our runs to end.
  ::pthread_sigmask(SIG_UNBLOCK, &ending, nullptr);
  return 128 + signal;
}

}  // namespace
}  // namespace assay

int main(int count, char** given) {
  try {
    const std::vector<std::string> words(given, given + count);
    if (words.size() != 4) {
      throw assay::UsageError("this program is a part of 'assay serve'");
    }
    if (words[3] == "verbose") {
      assay::enable_diagnostics();
    }
    return assay::serve_workspace(words[1], static_cast<std::uint16_t>(std::stoul(words[2])));
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(fmt::format("assay: {}\n", assay::printable(error.what())).c_str(), stderr));
    return dynamic_cast<const assay::UsageError*>(&error) != nullptr ? 2 : 1;
  }
}
