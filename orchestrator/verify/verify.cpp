// A verification, top to bottom: resolve, check out, identify, open the stores, run, confirm, clean up, write.
#include "orchestrator/verify/verify.hpp"

#include <algorithm>

#include "orchestrator/schedule/scheduler.hpp"
#include "orchestrator/setup_steps.hpp"
#include "orchestrator/verify/fingerprints.hpp"
#include "orchestrator/verify/package_managers.hpp"
#include "orchestrator/verify/profile_executor.hpp"
#include "orchestrator/verify/receipt_files.hpp"
#include "orchestrator/verify/result_reuse.hpp"
#include "orchestrator/verify/run_downloads.hpp"
#include "orchestrator/verify/script_programs.hpp"
#include "sandbox/checkout/tracked_files.hpp"
#include "sandbox/environment.hpp"
#include "sandbox/executors/held_lease.hpp"
#include "stores/verify/local_key.hpp"
#include "stores/verify/scratch.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t input_causes_shown = 20;

class Verifier {
 public:
  Verifier(const VerifyOptions& options, const VerifyPlaces& places, EventLoop& loop, EventSink& sink)
      : options_(options), places_(places), loop_(loop), sink_(sink), source_(Repository::around(options.folder)) {}

  Verification run() && {
    const std::string receipt_file = options_.receipt_file.empty() ? "" : checked_receipt_path(options_.receipt_file);
    resolve_commits();

    sweep_scratch_folders(places_.temporary);
    check_in(ScratchFolder(places_.temporary));

    receipt_.completed_at = format_timestamp(timestamp_now());
    std::string written = publish_receipt(receipt_file);
    return {std::move(receipt_), std::move(written), std::move(checks_.plan), std::move(report_)};
  }

 private:
  void resolve_commits() {
    Identity& identity = receipt_.identity;
    identity.repository = options_.repository.empty() ? source_.name() : options_.repository;
    identity.head = source_.commit(options_.head);
    identity.base = options_.base.empty() ? "" : source_.commit(options_.base);
    identity.mode = identity.base.empty() ? "head" : options_.mode;
  }

  void check_in(const ScratchFolder& scratch) {
    const Identity& identity = receipt_.identity;
    const auto base = identity.mode == "merge" ? std::optional(identity.base) : std::nullopt;
    auto prepared = check_out(source_, identity.head, base, scratch.path() + "/tree");
    stop_if_interrupted(loop_);

    if (auto* conflict = std::get_if<MergeConflict>(&prepared)) {
      spoil_input(InputState::conflict, std::move(conflict->paths));
    } else {
      check_tree(std::get<Checkout>(prepared), scratch);
    }
  }

  void check_tree(const Checkout& checkout, const ScratchFolder& scratch) {
    checks_ = load_committed_checks(checkout, source_.prefix(), options_.profile);
    if (options_.wants_download_store()) {
      refuse_linked_dependency_inputs(checkout.entries);
    }
    const TrackedFiles tracked(checkout);

    ExecutorSetup setup =
        open_profile_executor({&options_, &places_, &checks_, &checkout, &scratch, identity().repository}, loop_);
    identify(checkout, setup, scratch.path());
    stop_if_interrupted(loop_);

    ResultReuse reuse(checks_.plan, scratch.path(), reuse_terms(checkout));
    run_checks(std::move(setup), reuse, checkout, scratch);

    confirm_input(tracked);
    if (receipt_.input == InputState::ready && loop_.signal() == 0) {
      reuse.admit(report_);
    }
    std::ranges::for_each(reuse.take_notices(), [this](Notice& notice) { tell(std::move(notice)); });
    list_results(reuse);
  }

  void identify(const Checkout& checkout, const ExecutorSetup& setup, const std::string& scratch) {
    const RunStep run = [&](const Arguments& argv, const Environment& environment) {
      ProgramResult result = step_runner(loop_, *setup.executor, checks_.plan.root)(argv, environment);
      result.out = setup.mask.whole(result.out);
      result.err = setup.mask.whole(result.err);
      return result;
    };
    const auto key = [this] { return local_key(); };

    Identity& identity = receipt_.identity;
    identity.tree = checkout.tree;
    identity.executor = checks_.profile.executor;
    identity.platform = setup.platform;
    identity.fingerprints = {.config = checks_.config.hex(),
                             .dependencies = dependency_fingerprint(checkout.entries).hex(),
                             .toolchain = toolchain_fingerprint(checks_, setup, scratch, run).hex(),
                             .environment = environment_fingerprint(checks_, setup.environment, scratch, key).hex()};
  }

  /// If none can be kept, one for this run alone still hides what it has to.
  const std::string& local_key() {
    try {
      if (local_key_.empty()) {
        local_key_ = load_local_key(places_.state);
        has_lasting_key_ = true;
      }
    } catch (const Error& error) {
      tell({Severity::warning, fmt::format("there is no local key, so no result is reused: {}", error.what())});
      local_key_ = random_bytes(local_key_size);
    }
    return local_key_;
  }

  std::optional<ReuseTerms> reuse_terms(const Checkout& checkout) {
    const std::string key = options_.reuse_results ? local_key() : "";
    if (key.empty() || !has_lasting_key_) {
      return std::nullopt;
    }

    // A check also sees the tags, and the modes that the umask gave its files.
    const std::uint16_t modes = status_of(checkout.top).mode;
    const Digest scope = sha256(encode(identity(), checkout.tags, modes, sha256_of_file("/proc/self/exe")));
    return ReuseTerms{places_.results(), key, scope, receipt_.run_id, started_at_, options_.force_rerun};
  }

  /// When it returns, no process or container of the run is left, and the download store is free.
  void run_checks(ExecutorSetup setup, ResultReuse& reuse, const Checkout& checkout, const ScratchFolder& scratch) {
    std::optional<RunDownloads> downloads;
    if (options_.wants_download_store()) {
      take_up(downloads.emplace(options_, places_, identity(), checkout, scratch.path()).store(), setup);
    }

    RunOptions run{
        .slots = options_.slots, .fail_fast = options_.fail_fast, .terminal = options_.terminal, .mask = setup.mask};
    run.environment = [&](const Job& job) {
      Environment variables =
          with_script_programs(with_job_variables(setup.environment, job, checks_.plan.root), setup.script_programs);
      return downloads ? downloads->applied_to(std::move(variables)) : variables;
    };

    const std::shared_ptr<Executor> executor = std::move(setup.executor);
    report_ = Scheduler(loop_, checks_.plan, std::move(run), *executor, reuse, sink_).run();
  }

  void take_up(const DownloadStore& store, ExecutorSetup& setup) {
    receipt_.downloads = store.state;
    if (store.lease) {
      setup.executor = with_lease_held(std::move(setup.executor), store.lease.get());
    }
    if (!store.trouble.empty()) {
      tell({Severity::warning, store.trouble});
    }
  }

  void confirm_input(const TrackedFiles& tracked) {
    std::vector<std::string> moved;
    for (const auto& [ref, commit] :
         {std::tie(options_.head, identity().head), std::tie(options_.base, identity().base)}) {
      if (!ref.empty() && source_.find_commit(ref) != commit) {
        moved.push_back(ref);
      }
    }

    if (auto changed = tracked.changed(); !changed.empty()) {
      spoil_input(InputState::dirty, std::move(changed));
    } else if (!moved.empty()) {
      spoil_input(InputState::stale, std::move(moved));
    }
  }

  void spoil_input(InputState state, std::vector<std::string> causes) {
    causes.resize(std::min(causes.size(), input_causes_shown));
    receipt_.input = state;
    receipt_.input_causes = std::move(causes);
  }

  /// A service that was never started is no result.
  void list_results(const ResultReuse& reuse) {
    for (JobIndex job = 0; job < report_.results.size(); ++job) {
      const JobResult& result = report_.results[job];
      const auto& origin = reuse.origin_of(job);

      if (result.state != JobState::not_selected) {
        const std::int64_t duration_ms = origin ? 0 : to_milliseconds(result.duration);
        receipt_.results.push_back({checks_.plan.jobs[job].name, result.state, result.exit_code, duration_ms, origin});
      }
    }
  }

  /// The copy among our own receipts is worth only a warning. The one that was asked for is not.
  std::string publish_receipt(const std::string& asked_for) {
    std::string kept;
    try {
      kept = keep_receipt(receipt_, places_.receipts());
    } catch (const Error& error) {
      tell({Severity::warning, fmt::format("the receipt cannot be kept: {}", error.what())});
    }

    if (asked_for.empty()) {
      return kept;
    }
    write_receipt(receipt_, asked_for);
    return asked_for;
  }

  void tell(Notice notice) {
    sink_.on(std::move(notice));
    sink_.flush();
  }

  [[nodiscard]] const Identity& identity() const { return receipt_.identity; }

  const VerifyOptions& options_;
  const VerifyPlaces& places_;
  EventLoop& loop_;
  EventSink& sink_;
  Repository source_;

  Timestamp started_at_ = timestamp_now();
  Receipt receipt_{
      .run_id = new_run_id(started_at_), .started_at = format_timestamp(started_at_), .profile = options_.profile};
  CommittedChecks checks_;
  RunReport report_;
  std::string local_key_;
  bool has_lasting_key_ = false;
};

}  // namespace

Verification verify(const VerifyOptions& options, const VerifyPlaces& places, EventLoop& loop, EventSink& sink) {
  check_verify_options(options);
  return Verifier(options, places, loop, sink).run();
}

}  // namespace assay
