#include "cache/record/recording.hpp"

#include <algorithm>

#include "cache/look_up/conditions.hpp"
#include "cache/outputs/keep.hpp"
#include "cache/record/declared_inputs.hpp"
#include "cache/record/emptying.hpp"
#include "cache/record/gather.hpp"
#include "cache/rules/time_order.hpp"
#include "cache/rules/words.hpp"
#include "sandbox/environment.hpp"
#include "sandbox/secrets.hpp"
#include "support/text.hpp"
#include "support/text_search.hpp"

namespace assay {
namespace {

bool is_fully_observed(const Execution& execution) {
  return execution.observation && execution.observation->coverage == Observation::Coverage::complete;
}

std::vector<Access> accesses_of(const JobScope& scope, const AttemptStart& start, Execution& execution) {
  std::vector<Access> accesses;
  if (execution.observation) {
    accesses = std::move(execution.observation->accesses);
  }

  // A read may have gone unseen, so nothing was surely replaced unread.
  const bool is_complete = is_fully_observed(execution);
  for (Access& access : accesses) {
    access.content_used = access.content_used || !is_complete;
  }
  if (start.outputs && (!is_complete || !execution.observation->connections.empty())) {
    add_unseen_changes(accesses, scope, *start.outputs, start.footprint);
  }
  return accesses;
}

/// Those that this job gets and that its key does not cover.
std::vector<Secret> secrets_passed_to(const JobScope& scope) {
  if (scope.rules.pass_env.empty()) {
    return {};
  }

  const CacheContext& context = scope.context;
  const Environment keyed = keyed_environment(context.caller, scope.job, context.plan.root);
  std::vector<Secret> secrets = secrets_of(context.workspace, context.caller);
  std::erase_if(secrets, [&](const Secret& secret) {
    return !is_matched_in(scope.rules.pass_env, secret.name) || keyed.contains(secret.name);
  });
  return secrets;
}

}  // namespace

bool lists_declared_inputs(const JobScope& scope, const DeclaredKey& key, const std::vector<MadeFile>& made) {
  return key.inputs.files.empty() ||
         (std::ranges::any_of(made, &MadeFile::is_own_content) && !lies_mostly_in_outputs(scope, made));
}

Digest settings_of(const DeclaredKey& key, const std::vector<KeyPart>& variables) {
  return sha256(encode(key.settings, variables));
}

Recording::Recording(const JobScope& scope, const AttemptStart& start, Execution& execution,
                     const std::optional<StoredLog>& log)
    : scope_(scope),
      start_(start),
      is_complete_(is_fully_observed(execution) || !scope.rules.observe),
      evidence_(gather_evidence(scope, accesses_of(scope, start, execution), start.footprint)) {
  scope.context.conflicts.note_end(scope.index, evidence_);
  find_names();

  // The inputs of a run that failed matter only to one that builds on its files.
  const auto is_made = [](const Touch& touch) {
    return touch.in_workspace() && (touch.effect == Touch::Effect::changed || touch.maker == Maker::job);
  };
  try {
    if (is_complete_ &&
        (execution.result.state == JobState::passed || std::ranges::any_of(evidence_.touches, is_made))) {
      decide(log);
    }
  } catch (const Error&) {
    trouble_ = std::current_exception();
    draft_.reset();
  }

  if (roles_.of_touches.size() != evidence_.touches.size()) {
    roles_ = judge_roles(evidence_);
  }
}

void Recording::find_names() {
  std::vector<std::string> sources;
  for (const Touch& touch : evidence_.touches) {
    const Access& access = touch.access;
    if (touch.in_workspace() && access.before.kind == FileKind::file && access.consulted && touch.maker != Maker::job &&
        touch.effect == Touch::Effect::none) {
      sources.push_back(touch.path());
    }
  }

  conditions_.names = names_in_files(sources, scope_.context.plan.root);
  add_names(conditions_.names, start_.command_names);
  conditions_.variables = parts_of(scope_.job, start_.variables, scope_.context.plan.root);
}

void Recording::decide(const std::optional<StoredLog>& log) {
  discount_crawl_of(scope_, evidence_, log);
  read_inputs(scope_, evidence_, start_.key.inputs);
  if (scope_.rules.observe) {
    Searches found = extract_searches(evidence_, scope_.context.programs.resolve(scope_.search_path()));
    conditions_.searches = std::move(found.searches);
    conditions_.path_text = found.text_counts ? std::optional(search_path_digest(scope_)) : std::nullopt;
  }

  roles_ = judge_roles(evidence_);
  left_.files = made_files();

  lists_declared_inputs_ = lists_declared_inputs(scope_, start_.key, left_.files);
  draft_.emplace(scope_, std::ranges::none_of(left_.files, may_be_shared, &MadeFile::path));
  inherit(reliance_of(evidence_, roles_));

  Inputs inputs = find_inputs(evidence_, roles_, lineage_);
  for (Stamped<Listing>& listing : inputs.listings) {
    confirm_listing(listing);
  }
  conditions_.litter = std::move(inputs.litter);
  draft_inputs(inputs);
}

void Recording::inherit(Reliance reliance) {
  if (reliance == Reliance::none) {
    lineage_ = Lineage::clean;
    return;
  }

  const Footprint& found = start_.footprint;
  Inheritance inheritance = check_earlier_result({scope_, left_, {}}, evidence_, found, start_.earlier,
                                                 settings_of(start_.key, conditions_.variables));
  lineage_ = lineage_of(evidence_, roles_, reliance, inheritance.earlier);
  if (lineage_ == Lineage::clean) {
    return;
  }

  const Conditions& earlier = conditions_of(found.basis, start_.earlier);
  add_names(conditions_.names, earlier.names);
  if (lineage_ == Lineage::exact) {
    return;
  }

  draft_inputs(inheritance.inputs);
  contains_root_ = found.basis.contains_root;
  conditions_.path_text = earlier.path_text ? std::optional(search_path_digest(scope_)) : conditions_.path_text;
  for (ProgramSearch& search : inheritance.searches) {
    if (std::ranges::find(conditions_.searches, search.name, &ProgramSearch::name) == conditions_.searches.end()) {
      conditions_.searches.push_back(std::move(search));
    }
  }
}

void Recording::confirm_listing(Stamped<Listing>& listing) {
  const Touch& touch = *listing.touch;
  Listing here = listing.item;
  here.path = touch.path();

  const std::vector<Output> itself(touch.access.written || touch.maker == Maker::job ? 1 : 0, {touch.path()});
  const ListingVerdict verdict = check_listing({scope_, left_, itself}, here, scope_.disk.status(touch.path()));
  if (!verdict.changes.empty()) {
    if (touch.in_workspace()) {
      scope_.context.conflicts.note_reads(scope_.index, {verdict.changes.front().first});
    }
    throw Refused(Refusal::input_changed, "it lists {}, and {} while it ran", touch.shown(),
                  verdict.changes.front().second);
  }
  listing.stamp = verdict.stamp;
}

void Recording::draft_inputs(const Inputs& inputs) {
  for (const auto& [fact, stamp, touch] : inputs.facts) {
    contains_root_ =
        contains_root_ || (touch != nullptr && touch->now.contains_root && fact.state.kind != FileKind::missing);
    if (lists_declared_inputs_ || find_by_path(start_.key.inputs.files, fact.path) == nullptr) {
      draft_->add(fact, stamp);
    }
  }
  for (const auto& [listing, stamp, touch] : inputs.listings) {
    draft_->add(listing, stamp);
  }
}

PendingResult Recording::make_result(const Execution& execution, const StoredLog& log) {
  if (roles_.refusal) {
    throw Refused(*roles_.refusal);
  }
  if (trouble_) {
    std::rethrow_exception(trouble_);
  }
  confirm_declared_inputs(scope_, start_.key.inputs, evidence_);

  NewEntry fresh;
  Entry& entry = fresh.entry;
  entry = {.job = scope_.job.name,
           .key = start_.key.description,
           .log = log,
           .duration = execution.result.duration,
           .problems = execution.result.problems};
  entry.details.emplace(EntryDetails{
      .ran_at = timestamp_now(), .is_exact = lineage_ == Lineage::exact, .may_empty = !roles_.has_foreign_notes});
  keep_outputs_in(entry, log);

  contains_root_ = contains_root_ || start_.key.contains_root ||
                   std::ranges::any_of(start_.key.inputs.files, &FileSnapshot::contains_root);
  entry.manifest.times = find_time_order(evidence_, lineage_ == Lineage::exact);
  entry.manifest.bound_root = contains_root_ ? scope_.context.plan.root : "";
  entry.details->log_root = execution.log_contains_root ? scope_.context.plan.root : "";
  entry.manifest.for_terminal = execution.log_is_for_terminal;

  // What reached the job counts, even if nothing names it any more.
  Conditions& conditions = entry.details->conditions = conditions_;
  for (const auto& [name, value] : start_.variables) {
    add_names(conditions.names, {name_hash(name)});
  }
  conditions.unanswered = execution.observation ? execution.observation->unanswered : std::vector<std::string>();
  fresh.sections.push_back(encode(section_of(start_.key.inputs.files)));
  return {std::move(fresh), *draft_};
}

void Recording::keep_outputs_in(Entry& entry, const StoredLog& log) {
  std::vector<FileSnapshot*> outputs;
  for (std::size_t at = 0; at < evidence_.touches.size(); ++at) {
    if (is_in_result(roles_.of_touches[at], lineage_)) {
      outputs.push_back(&evidence_.touches[at].now);
      entry.details->traits.push_back(roles_.of_touches[at].traits);
    }
  }

  const KeepTerms terms{.log_size = log.blob ? log.blob->size : 0,
                        .secrets = secrets_passed_to(scope_),
                        .sought = scope_.search_path(),
                        .earlier = start_.earlier ? &*start_.earlier : nullptr};
  KeptOutputs kept = keep_outputs(scope_, outputs, terms);

  TextSearch in_log(terms.sought);
  read_log(scope_.context.store.blobs(), log, [&](std::string_view bytes) { in_log.feed(bytes); });
  if (in_log.found() || kept.holds_sought) {
    conditions_.path_text = search_path_digest(scope_);
  }

  entry.outputs = std::move(kept.outputs);
  entry.blobs = std::move(kept.blobs);
  contains_root_ = contains_root_ || std::ranges::any_of(outputs, &FileSnapshot::contains_root);
}

std::vector<MadeFile> Recording::made_files() const {
  std::vector<MadeFile> files;
  for (std::size_t at = 0; at < evidence_.touches.size(); ++at) {
    const Touch& touch = evidence_.touches[at];
    const Judgement& judgement = roles_.of_touches[at];

    if ((judgement.role == FileRole::output && judgement.traits.owner != Owner::user) ||
        (judgement.role == FileRole::kept && touch.holds_the_same())) {
      files.push_back({touch.now, judgement.traits, is_in_result(judgement, lineage_)});
    } else if (touch.maker == Maker::shared && touch.holds_the_same()) {
      files.push_back({touch.now, {Owner::shared, touch.was_blind}, false});
    }
  }
  return files;
}

Footprint Recording::footprint(const std::optional<Digest>& entry) {
  Footprint footprint{.files = made_files(), .may_empty = is_complete_ && !roles_.has_foreign_notes};
  for_each_status(scope_.disk, footprint.files, [&](std::size_t at, const FileStatus& status) {
    MadeFile& file = footprint.files[at];
    if (!file.is_read && status == file.status) {
      scope_.disk.read(file);
    }
  });
  std::erase_if(footprint.files, [](const MadeFile& file) {
    return !has_content(file.state.kind) && file.state.kind != FileKind::folder;
  });

  std::vector<MadeFile> notes;
  for (const Touch& touch : evidence_.touches) {
    if (may_be_foreign_note(touch)) {
      notes.push_back({touch.now, {Owner::user, false}});
    }
  }
  keep_track_of_notes(footprint, notes);
  keep_track_of_notes(footprint, start_.footprint.lost);

  Basis& basis = footprint.basis;
  basis = {.settings = settings_of(start_.key, conditions_.variables),
           .is_known = draft_ && lists_declared_inputs_,
           .is_sound = lineage_ != Lineage::exact,
           .contains_root = contains_root_,
           .entry = entry};
  if (!entry) {
    basis.inputs = basis.is_known && !footprint.files.empty() ? draft_->whole() : Section();
    basis.conditions = conditions_;
  }
  return footprint;
}

}  // namespace assay
