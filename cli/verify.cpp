// `assay verify`.
#include "orchestrator/verify/verify.hpp"

#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/report_options.hpp"
#include "sandbox/local_executor.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

struct VerifyFlags {
  VerifyOptions options{.slots = 0};
  ReportFlags reports;
};

std::vector<Option> verify_flag_list(VerifyOptions& options) {
  return {
      {"--profile", "Run this profile's checks, and not the default jobs", &options.profile, "NAME"},
      {"--head", "The commit to check (default: HEAD)", &options.head, "REF"},
      {"--base", "Check the merge of head into this commit", &options.base, "REF"},
      {"--mode", "With --base: check the merge, or head alone", &options.mode, "MODE", {"merge", "head"}},
      {"--repository", "Its name in receipts and keys (default: what origin names)", &options.repository, "OWNER/NAME"},
      {"--download-cache", "Keep package managers' downloads for later runs", &options.download_cache},
      {"--cold-cache", "Give package managers an empty, disposable store", &options.cold_cache},
      {"--reuse-results", "Reuse cacheable checks that passed in the last 24 hours", &options.reuse_results},
      {"--force-rerun", "With --reuse-results: run every check, and refresh its entry", &options.force_rerun},
      {"--daemon", "The Docker daemon for a docker profile: unix://PATH or tcp://HOST:PORT", &options.daemon,
       "ENDPOINT"},
      {"--receipt", "Write the receipt here too", &options.receipt_file, "FILE"},
      {"-j,--jobs", "Run at most N checks at once (default: the usable CPUs)", &options.slots, "N"},
      {"--fail-fast", "Stop at the first check that fails", &options.fail_fast},
  };
}

void print_verification(const Verification& done, bool json) {
  std::string text = describe_verdict(done.receipt);
  if (done.receipt.downloads) {
    text += fmt::format("Downloads: {}\n", name_of(*done.receipt.downloads));
  }
  if (!done.receipt_file.empty()) {
    text += fmt::format("Receipt: {}\n", printable(done.receipt_file));
  }

  static_cast<void>(std::fputs(text.c_str(), stderr));
  if (json) {
    fmt::print("{}", receipt_document(done.receipt));
  }
}

int run_verify_command(const VerifyFlags& flags) {
  VerifyOptions options = flags.options;
  check_verify_options(options);

  Reporters reporters(flags.reports.chosen());
  options.folder = current_folder();
  options.slots = options.slots == 0 ? usable_cpus() : options.slots;
  options.terminal = reporters.shows_colour();

  raise_descriptor_limit();
  EventLoop loop;
  try {
    const Verification done = verify(options, VerifyPlaces::of_user(), loop, reporters);
    print_verification(done, flags.reports.json());
    reporters.check();

    if (loop.signal() == 0) {
      return objections_to(done.receipt).empty() ? 0 : 1;
    }
  } catch (const Error&) {
    // Ctrl-C also reaches git, whose failure is then no news.
    if (loop.signal() == 0) {
      throw;
    }
  }
  return 128 + loop.signal();
}

}  // namespace

Command verify_command() {
  const auto flags = std::make_shared<VerifyFlags>();
  std::vector<Option> options = verify_flag_list(flags->options);
  for (Option& option : flags->reports.options()) {
    options.push_back(std::move(option));
  }

  return {.name = "verify",
          .summary = "Run a profile on a committed tree in a throw-away checkout, and write a receipt",
          .examples = {"assay verify  # the default jobs, on HEAD as committed",
                       "assay verify --profile ci --base origin/main  # a profile, on the merge",
                       "assay verify --profile ci --download-cache --reuse-results --receipt receipt.json"},
          .options = std::move(options),
          .run = [flags] { return run_verify_command(*flags); }};
}

}  // namespace assay
