// The steps after a cached job has run.

#include "cache/cached_job.hpp"
#include "support/text.hpp"

namespace assay {

Recorded CachedJob::judge(Execution& execution, const std::optional<StoredLog>& log) {
  Recorded recorded{execution.result.cache, note_tracing(execution)};
  CacheReport& report = recorded.report;
  const JobState state = execution.result.state;
  std::optional<Recording> recording;

  try {
    recording.emplace(scope_, *start_, execution, log);
    if (!recorded.repeat && state != JobState::cancelled) {
      recorded.repeat = reason_to_pass_more(*recording);
    }
    if (state == JobState::passed && !recorded.repeat && report.status != CacheStatus::off) {
      if (refusal_) {
        report = *refusal_;
      } else {
        store(*recording, execution, log);
        report.stored = true;
      }
    }
  } catch (const Refused& refused) {
    report = state == JobState::passed && report.status != CacheStatus::off ? refused.report(report.status) : report;
  } catch (const Error& error) {
    const Refused refused(Refusal::store_failed, "it could not be stored: {}", error.what());
    report = state == JobState::passed && report.status != CacheStatus::off ? refused.report(report.status) : report;
  }

  try {
    if (!head_) {
      Footprint footprint = recording ? recording->footprint({}) : Footprint{.files = start_->footprint.files};
      footprint.refusal = report.refusal ? report.reason : "";
      save_footprint(std::move(footprint), recording && (execution.observation || start_->outputs));
    }

    // This run contradicts the pass that it was forced past.
    if (!recorded.repeat && (state == JobState::failed || state == JobState::timed_out)) {
      for (const EntryHead& head : std::exchange(forced_past_, {})) {
        context().store.remove(head);
      }
    }
    if (!head_ && !start_->footprint.files.empty()) {
      context().store.flush();
    }
  } catch (const Error& error) {
    context().products[scope_.index] = sha256(random_bytes(16));
    if (!context().cancelled) {
      context().warnings.add(fmt::format("the cache could not be updated: {}", error.what()));
    }
  }
  return recorded;
}

/// The first run with a source that names a variable cannot know that it does.
std::optional<std::string> CachedJob::reason_to_pass_more(const Recording& recording) {
  Environment named = context().variables.reaching(job(), recording.names());
  std::erase_if(named, [&](const auto& variable) { return start_->variables.contains(variable.first); });
  if (named.empty()) {
    return std::nullopt;
  }

  std::string reason =
      fmt::format("its sources name {}, so it runs again with that variable", printable(named.begin()->first));
  start_->variables.merge(named);
  lacked_variable_ = true;
  return reason;
}

void CachedJob::refuse_untrusted(const Execution& execution) const {
  if (execution.result.flaky()) {
    throw Refused(Refusal::flaky, "it is flaky: it passed only on attempt {}", execution.result.attempts);
  }
  if (const auto clash = context().conflicts.clash_of(scope_.index)) {
    throw Refused(Refusal::shared_output, "{}", *clash);
  }
  for (const std::string& file : execution.cut_short) {
    const Zone zone = scope_.zone_of(file);
    if (zone != Zone::exempt && !scope_.excludes(file)) {
      throw Refused(Refusal::cut_short,
                    "a process that it left behind was ended while writing {}; make the command wait for it",
                    shown_path(context().places.fixed_portable_path(file)));
    }
  }
  if (!scope_.rules.observe) {
    return;
  }

  if (const auto gap = tracing_gap()) {
    throw tracing_refusal(*gap);
  }
  const std::optional<Observation>& observation = execution.observation;
  if (!observation || observation->coverage != Observation::Coverage::complete) {
    throw Refused(Refusal::unobserved, "it was not fully observed: {}; {}",
                  observation ? printable(observation->gap) : "its executor cannot observe", advice_to_trust_lists);
  }
}

void CachedJob::refuse_connections(const std::vector<std::string>& addresses) const {
  for (const std::string& address : addresses) {
    const auto is_its_service = [&](const ObservedService* service) { return service->listened_at(address); };
    if (!scope_.rules.network && std::ranges::none_of(services_, is_its_service)) {
      throw Refused(Refusal::connection,
                    "it talked to {}, so something went unseen; if that cannot change its result, add `network: true` "
                    "to its cache",
                    printable(address));
    }
  }
}

void CachedJob::store(Recording& recording, const Execution& execution, const std::optional<StoredLog>& log) {
  refuse_untrusted(execution);
  if (!log) {
    throw Error("its log could not be written");
  }

  connections_ = execution.observation ? execution.observation->connections : std::vector<std::string>();
  if (!services_.empty()) {
    pending_.emplace(recording.make_result(execution, *log));
    return;
  }

  refuse_connections(connections_);
  PendingResult result = recording.make_result(execution, *log);
  commit(result, [&](const Digest& id) { save_footprint(recording.footprint(id), true); });
}

/// What `before_adding` notes is committed with the entry, so that a run which waits for this one finds both.
void CachedJob::commit(PendingResult& result, const std::function<void(const Digest&)>& before_adding) {
  CacheStore& store = context().store;
  result.draft.finish(result.fresh);
  before_adding(id_of(result.fresh.entry));

  std::vector<NewEntry> fresh;
  fresh.push_back(std::move(result.fresh));
  const EntryHead head = store.add(fresh).front();
  if (head.size > store.limits().max_size / 2 && !store.entry(head.id)) {
    throw Refused(Refusal::too_large, "it does not fit into cache.max_size; raise that");
  }
  head_ = head;
  is_stored_ = true;
}

/// The same files give the same product, whether they were restored, stored or neither.
void CachedJob::add_to_product(Encoder& product, const std::string& path, const FileState& state, OutputTraits traits) {
  if (state.kind != FileKind::folder && traits.owner != Owner::user) {
    product(path, state);
  }
}

void CachedJob::save_footprint(Footprint footprint, bool is_known) {
  Encoder product;
  for (const MadeFile& file : footprint.files) {
    if (file.in_last_result) {
      add_to_product(product, file.path, file.state, file.traits);
    }
  }
  context().products[scope_.index] = sha256(is_known ? product.take() : random_bytes(16));

  remember_footprint(context().store, context().plan.root, job().name, footprint);
  context().makers.note_end(scope_.index, footprint.files);
  start_->footprint = std::move(footprint);
}

std::optional<CacheReport> CachedJob::settle() {
  try {
    if (const auto clash = is_stored_ || pending_ ? context().conflicts.clash_of(scope_.index) : std::nullopt) {
      if (const auto head = std::exchange(head_, std::nullopt)) {
        context().store.remove(*head);
      }
      throw Refused(Refusal::shared_output, "{}", *clash);
    }

    if (pending_) {
      for (const ObservedService* service : services_) {
        service->add_to(*pending_, scope_);
        refuse_connections(service->connections());
      }
      refuse_connections(connections_);
      std::erase_if(pending_->fresh.entry.details->conditions.unanswered, [&](const std::string& address) {
        return std::ranges::any_of(services_,
                                   [&](const ObservedService* service) { return service->listened_at(address); });
      });
      commit(*pending_, [](const Digest& /*id*/) {});
    }
    return std::nullopt;
  } catch (const Refused& refused) {
    Footprint footprint = recall_footprint(context().store, context().plan.root, job().name);
    footprint.refusal = refused.what();
    remember_footprint(context().store, context().plan.root, job().name, footprint);
    return refused.report(CacheStatus::miss);
  }
}

}  // namespace assay
