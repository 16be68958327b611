#include "cache/cached_job.hpp"

#include "cache/outputs/restore.hpp"
#include "cache/refused.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr const char* trust_the_lists = "to cache it by its declared inputs alone, set cache.observe: false";

CacheReport report_of(const Refused& refused, CacheStatus status) {
  return {.status = status, .reason = refused.what(), .refusal = refused.kind()};
}

Refused tracing_refusal(const std::string& gap) {
  return {Refusal::needs_tracing, "it cannot be observed, as {}; {}", printable(gap), trust_the_lists};
}

}  // namespace

Lookup CachedJob::look_up(Effort effort) {
  outset_.reset();
  refusal_.reset();
  if (subject_.context.options.use == CacheUse::none) {
    return {};
  }

  try {
    return search(effort);
  } catch (const Refused& refused) {
    outset_.reset();
    refusal_ = report_of(refused, CacheStatus::refused);
    differences_ = {refused.what()};
    return {.report = *refusal_};
  }
}

Lookup CachedJob::search(Effort effort) {
  const DeclaredKey& key = outset_.emplace(Outset{.key = make_key(subject_)}).key;
  unmatched_inputs_ = key.inputs.unmatched;
  if (subject_.context.options.use == CacheUse::refresh) {
    return {.report = {.status = CacheStatus::miss, .reason = "--force was given"}};
  }

  SearchResult result = search_and_restore(subject_, key, effort);
  if (result.found) {
    return accept(std::move(*result.found));
  }

  if (const auto gap =
          subject_.rules.observe ? subject_.context.store.memo<std::string>(tracing_memo_name()) : std::nullopt;
      gap && !gap->empty()) {
    throw tracing_refusal(*gap);
  }
  differences_ = std::move(result.differences);
  return {.report = {.status = CacheStatus::miss, .reason = summarise(differences_)}};
}

Lookup CachedJob::accept(Found found) {
  CacheContext& context = subject_.context;
  Entry& entry = found.entry;
  outset_.reset();
  differences_.clear();
  note_product(&entry);
  head_ = found.head;

  const std::string log_file = entry.log.blob ? context.store.blobs().path_of(entry.log.blob->id) : "";
  context.store.note_hit(found.head, entry.duration);
  context.store.note_latest(
      context.plan.root, subject_.job.name,
      {.exit_code = 0, .duration = entry.duration, .restored = true, .log = std::move(entry.log)});

  return {.report = {.status = CacheStatus::hit},
          .hit = Hit{std::move(found.log), log_file, entry.duration, std::move(entry.problems)}};
}

bool CachedJob::prepare() {
  subject_.context.neighbours.note_start(subject_.index);

  try {
    std::vector<Seen> bystanders = empty_outputs(subject_);
    if (outset_) {
      outset_->bystanders = std::move(bystanders);
    }
  } catch (const Refused& refused) {
    refusal_ = report_of(refused, CacheStatus::refused);
  } catch (const Error& error) {
    refusal_ = report_of(Refused(Refusal::unstorable_output, "its outputs could not be emptied: {}", error.what()),
                         CacheStatus::refused);
  }
  return outset_ && !refusal_ && subject_.rules.observe;
}

std::string CachedJob::tracing_memo_name() const {
  return encode(std::string_view("needs tracing"), subject_.job.name, subject_.job.argv, subject_.job.dir);
}

void CachedJob::needs_tracing(const std::string& gap) {
  refusal_ = report_of(tracing_refusal(gap), CacheStatus::miss);
  subject_.context.store.note_memo(tracing_memo_name(), encode(gap));
}

CacheReport CachedJob::record(const Execution& execution, const std::optional<StoredLog>& log) {
  CacheContext& context = subject_.context;
  CacheReport report = execution.result.cache;
  const bool passed = execution.result.state == JobState::passed;

  std::optional<Trace> trace;
  if (execution.observation) {
    trace.emplace(subject_, *execution.observation);
    context.neighbours.note_end(subject_.index, trace->footprint());
  }

  if (passed && report.status != CacheStatus::off) {
    try {
      if (refusal_) {
        report = *refusal_;
      } else {
        store(execution, log, trace ? &*trace : nullptr);
        report.stored = true;
      }
    } catch (const Refused& refused) {
      report = report_of(refused, report.status);
    } catch (const Error& error) {
      report = report_of(Refused(Refusal::store_failed, "it could not be stored: {}", error.what()), report.status);
    }
  }

  if (passed && !report.stored && report.status != CacheStatus::off) {
    note_product(nullptr);
  }
  outset_.reset();
  return report;
}

void CachedJob::refuse_untrusted(const Execution& execution) const {
  if (execution.result.flaky()) {
    throw Refused(Refusal::flaky, "it is flaky: it passed only on attempt {}", execution.result.attempts);
  }
  if (const auto clash = subject_.context.neighbours.clash_of(subject_.index)) {
    throw Refused(Refusal::shared_output, "{}", *clash);
  }
  if (!subject_.rules.observe && !execution.observation) {
    return;
  }

  const std::optional<Observation>& observation = execution.observation;
  if (!observation || observation->coverage != Observation::Coverage::complete) {
    throw Refused(Refusal::unobserved, "it was not fully observed: {}; {}",
                  observation ? printable(observation->gap) : "its executor cannot observe", trust_the_lists);
  }
  if (!observation->connections.empty() && !subject_.rules.network) {
    throw Refused(Refusal::connection,
                  "it talked to {}, so something went unseen; set cache.network: true if that cannot change its result",
                  printable(observation->connections.front()));
  }
}

void CachedJob::store(const Execution& execution, const std::optional<StoredLog>& log, Trace* trace) {
  CacheStore& store = subject_.context.store;
  refuse_untrusted(execution);
  if (!outset_ || !log) {
    throw Error("{}", log ? "its look-up failed" : "its log could not be written");
  }

  std::vector<NewEntry> fresh;
  fresh.push_back(make_entry(subject_, *outset_, execution, *log, trace));
  if (subject_.context.options.use == CacheUse::refresh) {
    store.note_memo(tracing_memo_name(), encode(std::string()));
  }

  const EntryHead head = store.add(fresh).front();
  if (head.size > store.limits().max_size / 2 && !store.entry(head.id)) {
    throw Refused(Refusal::too_large, "it does not fit into cache.max_size; raise that");
  }

  head_ = head;
  is_stored_ = true;
  note_product(&fresh.front().entry);
}

/// The same files give the same product, whether or not they could be stored.
void CachedJob::note_product(const Entry* entry) {
  Encoder files;
  if (entry != nullptr && entry->manifest.bystanders.empty()) {
    for (const Output& output : entry->outputs) {
      files(output.path, output.state);
    }
  } else if (subject_.rules.outputs) {
    try {
      Scan left = subject_.scan_outputs();
      read_contents(subject_.disk, left);
      for (const Seen& file : left.files) {
        files(file.path, file.state);
      }
    } catch (const Error&) {
      files(random_bytes(16));
    }
  } else {
    files(random_bytes(16));  // Unknown, and so unlike any other.
  }

  subject_.context.products[subject_.index] = sha256(files.take());
}

std::optional<CacheReport> CachedJob::retract_if_spoiled() {
  const auto clash = is_stored_ ? subject_.context.neighbours.clash_of(subject_.index) : std::nullopt;
  if (!clash || !head_) {
    return std::nullopt;
  }

  subject_.context.store.remove(*head_);
  head_.reset();
  return CacheReport{.status = CacheStatus::miss, .reason = *clash, .refusal = Refusal::shared_output};
}

}  // namespace assay
