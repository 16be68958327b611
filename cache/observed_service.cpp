#include "cache/observed_service.hpp"

#include "cache/record/gather.hpp"
#include "cache/rules/words.hpp"
#include "sandbox/addresses.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Nothing of a service is restored, so all that it found counts: its data too, and not its logs or sockets.
Judgement role_for_service(const Touch& touch) {
  const Access& access = touch.access;
  if (touch.effect == Touch::Effect::none) {
    const bool is_made_anyway = access.creation_tried && access.before.kind == FileKind::folder;
    return {is_made_anyway ? FileRole::nothing : FileRole::input};
  }

  const bool was_read = access.content_used && access.opened && has_content(access.before.kind);
  return {touch.effect == Touch::Effect::changed ? FileRole::output : FileRole::nothing, {}, was_read};
}

}  // namespace

Preparation ObservedService::prepare() {
  UncachedJob::prepare();
  return {.observe = !tracing_gap()};
}

Recorded ObservedService::judge(Execution& execution, const std::optional<StoredLog>& log) {
  Recorded recorded = UncachedJob::judge(execution, log);
  recorded.repeat = note_tracing(execution);

  std::optional<Observation>& observation = execution.observation;
  try {
    if (!observation || observation->coverage != Observation::Coverage::complete) {
      throw Refused(Refusal::unobserved, "it was not fully observed{}",
                    observation ? ": " + printable(observation->gap) : "");
    }
    listening_ = observation->listening;
    connections_ = observation->connections;
    unanswered_ = observation->unanswered;
    find_inputs_in(std::move(observation->accesses));
    refusal_.reset();
  } catch (const Refused& refused) {
    refusal_ = refused;
  } catch (const Error& error) {
    refusal_ = Refused(Refusal::store_failed, "{}", error.what());
  }
  return recorded;
}

void ObservedService::find_inputs_in(std::vector<Access> accesses) {
  Evidence evidence = gather_evidence(scope_, std::move(accesses), {});
  read_inputs(scope_, evidence, {});

  Roles roles;
  std::vector<std::string> sources;
  for (const Touch& touch : evidence.touches) {
    roles.of_touches.push_back(role_for_service(touch));
    if (touch.effect != Touch::Effect::none) {
      written_.insert(touch.portable_paths.begin(), touch.portable_paths.end());
    } else if (touch.in_workspace() && touch.now.status.kind == FileKind::file) {
      sources.push_back(touch.path());
      contains_root_ = contains_root_ || touch.now.contains_root;
    }
  }

  inputs_ = find_inputs(evidence, roles, Lineage::clean);
  std::erase_if(inputs_.listings, [](const Stamped<Listing>& listing) { return !listing.touch->access.listing; });
  names_ = names_in_files(sources, context().plan.root);
  add_names(names_, names_in_command(job(), context().plan.root));
}

bool ObservedService::listened_at(const std::string& address) const {
  return std::ranges::any_of(listening_, [&](const std::string& listener) { return leads_to(address, listener); });
}

void ObservedService::add_to(PendingResult& result, const JobScope& user) const {
  if (refusal_) {
    throw Refused(refusal_->kind(), "its service {} cannot be relied on: {}", printable(job().name), refusal_->what());
  }

  // What the service makes is there only while it runs.
  result.draft.forget(written_);
  for (const auto& fact : inputs_.facts) {
    if (!user.excludes(context().places.absolute(fact.item.path))) {
      result.draft.add(fact.item, fact.stamp);
    }
  }
  for (const auto& [item, stamp, touch] : inputs_.listings) {
    const std::string folder = context().places.absolute(item.path);
    if (!user.excludes(folder)) {
      result.draft.add(Listing{item.path, user.entries_that_count(folder, item.entries), item.except});
    }
  }

  Entry& entry = result.fresh.entry;
  Conditions& conditions = entry.details->conditions;
  add_names(conditions.names, names_);
  conditions.variables =
      parts_of(user.job, context().variables.reaching(user.job, conditions.names), context().plan.root);
  std::ranges::copy(unanswered_, std::back_inserter(conditions.unanswered));
  if (contains_root_) {
    entry.manifest.bound_root = context().plan.root;
  }
}

}  // namespace assay
