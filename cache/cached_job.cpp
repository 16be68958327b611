// The steps before a cached job runs. Those after it are in cached_job_record.cpp.

#include "cache/cached_job.hpp"

#include "cache/record/emptying.hpp"
#include "cache/rules/words.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

CacheReport failure_to_restore(const Error& error) {
  return {.status = CacheStatus::miss, .reason = fmt::format("it could not be restored: {}", error.what())};
}

/// Only a dry run takes it, for the sake of its overlay.
std::unique_lock<std::mutex> take_turn(CacheContext& context) {
  return context.options.read_only ? std::unique_lock(context.one_at_a_time) : std::unique_lock<std::mutex>();
}

}  // namespace

bool CachedJob::may_restore() {
  try {
    return context().options.use == CacheUse::normal && !context().store.heads(job().name).empty();
  } catch (const Error&) {
    return true;  // The look-up meets the same fault, and reports it.
  }
}

std::optional<OtherRun> CachedJob::claim() {
  auto other = context().options.read_only ? std::nullopt : context().claims.take(job().name);
  if (other) {
    context().forget_disk();  // The other run is changing it.
  }
  return other;
}

void CachedJob::release() {
  start_.reset();
  found_.reset();
  context().claims.release(job().name);
}

std::string CachedJob::last_refusal() const {
  return recall_footprint(context().store, context().plan.root, job().name).refusal;
}

void CachedJob::survey_footprint() {
  start_->footprint = {};
  Footprint footprint = recall_footprint(context().store, context().plan.root, job().name);
  survey(scope_.disk, footprint);
  start_->footprint = std::move(footprint);
  is_surveyed_ = true;
}

Lookup CachedJob::look_up(Effort effort) {
  const auto turn = take_turn(context());
  start_.emplace();
  found_.reset();
  refusal_.reset();
  is_surveyed_ = false;
  scope_.find_search_path();

  const bool is_off = context().options.use == CacheUse::none;
  try {
    Lookup found = search(effort);
    return is_off ? Lookup() : std::move(found);
  } catch (const Refused& refused) {
    refusal_ = refused.report(CacheStatus::refused);
    differences_ = {refused.what()};
    return {.report = is_off ? CacheReport() : *refusal_};
  } catch (const Error& error) {
    refusal_ = Refused(Refusal::store_failed, "its look-up failed: {}", error.what()).report(CacheStatus::miss);
    return {.report = is_off ? CacheReport() : failure_to_restore(error)};
  }
}

Lookup CachedJob::search(Effort effort) {
  const DeclaredKey& key = start_->key = make_key(scope_);
  for (const std::string& glob : key.inputs.unmatched) {
    context().warnings.add(fmt::format("{}: the input {} names no file", printable(job().name), printable(glob)));
  }

  survey_footprint();
  if (context().options.use != CacheUse::normal) {
    if (context().options.use == CacheUse::refresh) {
      forced_past_ = matching_heads(scope_, key, start_->footprint);
    }
    return {.report = {.status = CacheStatus::miss, .reason = "--force was given"}};
  }

  SearchResult result = find_result(scope_, key, start_->footprint, effort);
  differences_ = std::move(result.differences);
  if (result.found) {
    found_ = std::move(result.found);
    Entry& entry = found_->entry;
    const std::string log_file = entry.log.blob ? context().store.blobs().path_of(entry.log.blob->id) : "";
    return {.report = {.status = CacheStatus::hit},
            .hit = Hit{std::move(found_->log), log_file, entry.duration, std::move(entry.problems),
                       found_->plan.changes_files()}};
  }

  if (const auto gap = scope_.rules.observe ? tracing_gap() : std::nullopt) {
    throw tracing_refusal(*gap);
  }
  return {.report = {.status = CacheStatus::miss, .reason = summarise(differences_)}};
}

std::optional<CacheReport> CachedJob::restore() {
  const auto turn = take_turn(context());
  Found found = std::move(found_.value());
  found_.reset();

  try {
    put_in_place(found);
  } catch (const Error& error) {
    context().forget_disk();
    is_surveyed_ = false;
    return failure_to_restore(error);
  }

  Entry& entry = found.entry;
  Encoder product;
  for (std::size_t at = 0; at < entry.outputs.size(); ++at) {
    add_to_product(product, entry.outputs[at].path, entry.outputs[at].state, entry.details->traits[at]);
  }
  context().products[scope_.index] = sha256(product.take());

  head_ = found.head;
  context().store.note_hit(found.head, entry.duration);
  context().store.note_latest(
      context().plan.root, job().name,
      {.exit_code = 0, .duration = entry.duration, .restored = true, .log = std::move(entry.log)});
  return std::nullopt;
}

void CachedJob::put_in_place(Found& found) {
  CacheContext& context = this->context();
  const Entry& entry = found.entry;
  const Footprint& earlier = start_->footprint;
  const bool changes_files = found.plan.changes_files();
  if (context.options.read_only) {
    simulate(context.overlay, entry, found.plan);
    context.forget_disk();
    return;
  }

  if (!scope_.rules.outputs) {
    context.conflicts.note_restore(scope_.index, entry.outputs, changes_files);
  }
  if (!changes_files && earlier.as_remembered && earlier.basis.entry == found.head.id && earlier.refusal.empty()) {
    return;
  }

  context.makers.note_start(scope_.index);
  const bool changes_packages = std::ranges::any_of(entry.outputs, may_be_shared, &Output::path) ||
                                std::ranges::any_of(found.plan.removals, may_be_shared, &MadeFile::path);
  Footprint footprint{.files = carry_out(scope_, earlier, entry, std::move(found.plan)),
                      .may_empty = entry.details->may_empty};
  keep_track_of_notes(footprint, earlier.lost);
  footprint.basis = {.settings = settings_of(start_->key, entry.details->conditions.variables),
                     .is_known = lists_declared_inputs(scope_, start_->key, footprint.files),
                     .is_sound = !entry.details->is_exact,
                     .contains_root = !entry.manifest.bound_root.empty(),
                     .entry = found.head.id};
  remember_footprint(context.store, context.plan.root, job().name, footprint);
  context.makers.note_end(scope_.index, footprint.files);

  if (changes_files) {
    context.tool_outputs.forget();
    context.programs.forget();
  }
  if (changes_files && changes_packages) {
    context.section_verdicts.forget();
  }
}

/// The sources that it will read are not known yet, so the last run and the last result stand in.
void CachedJob::learn_names() {
  CacheStore& store = context().store;
  const Basis& basis = start_->footprint.basis;
  start_->earlier = basis.entry ? store.entry(*basis.entry) : std::nullopt;
  start_->command_names = names_in_command(job(), context().plan.root);

  NameHashes names = start_->command_names;
  add_names(names, basis.conditions.names);
  if (start_->earlier) {
    add_names(names, start_->earlier->details->conditions.names);
  } else if (const std::vector<EntryHead> heads = store.heads(job().name); !heads.empty()) {
    const std::optional<Entry> latest = store.entry(heads.front().id);
    add_names(names, latest && latest->details ? latest->details->conditions.names : NameHashes());
  }
  start_->variables.merge(context().variables.reaching(job(), names));
}

Preparation CachedJob::prepare() {
  UncachedJob::prepare();
  context().conflicts.note_start(scope_.index);
  const bool observe = scope_.rules.observe && !tracing_gap();

  try {
    if (!is_surveyed_) {
      survey_footprint();
    }
    is_surveyed_ = false;
    learn_names();

    Footprint& footprint = start_->footprint;
    if (lacked_variable_ || lies_mostly_in_outputs(scope_, footprint.files) || was_partly_cleaned(footprint) ||
        was_built_with_other_tools(scope_, footprint, start_->earlier)) {
      empty_if_safe(scope_, footprint);
    }
    if (!observe || scope_.rules.network) {
      read_contents(scope_.disk, start_->outputs.emplace(scope_.scan_outputs()));
    }
  } catch (const Refused& refused) {
    start_->outputs.reset();
    refusal_ = refused.report(CacheStatus::refused);
  } catch (const Error& error) {
    start_->outputs.reset();
    refusal_ = Refused(Refusal::unstorable_output, "its outputs could not be emptied: {}", error.what())
                   .report(CacheStatus::refused);
  }
  return {observe, start_->variables};
}

}  // namespace assay
