#include "cache/rules/inheritance.hpp"

#include <algorithm>
#include <unordered_set>

#include "support/paths.hpp"

namespace assay {
namespace {

bool is_own_file(const Touch& touch) {
  return touch.maker == Maker::job && touch.access.before.kind != FileKind::folder;
}

/// A hard link to a file changes its status and nothing else.
bool is_kept_file(const Touch& touch) {
  return is_own_file(touch) && (touch.effect == Touch::Effect::none ||
                                (touch.access.content_used && touch.holds_the_same() && !touch.access.creation_tried));
}

bool is_met_again(const EarlierInput& input) {
  return input.touch != nullptr &&
         (input.is_listing ? input.touch->access.listing.has_value() : input.touch->access.consulted);
}

/// Whether the run dealt with a change. A tool that goes by times, as make does, must itself have looked at the file:
/// that a compiler opened a header says nothing for the other objects that a Makefile forgot.
bool was_dealt_with(const EarlierInput& input, bool goes_by_times) {
  if (input.is_gone || !is_met_again(input)) {
    return false;
  }

  const Touch& touch = *input.touch;
  if (input.is_listing || touch.now.status.kind == FileKind::folder || touch.effect != Touch::Effect::none) {
    return true;
  }

  // The system's settings, such as the loader's cache, change with every package and are in no product.
  if (touch.path().starts_with("/etc/")) {
    return true;
  }
  return touch.in_workspace() && touch.access.opened && !touch.access.executed &&
         (touch.access.only_looked_at || !goes_by_times || !input.was_file);
}

/// Whether it read again all that the earlier run did, as a tool does that starts over.
bool did_it_all_again(const EarlierResult& earlier) {
  return earlier.is_known && std::ranges::all_of(earlier.inputs, [](const EarlierInput& input) {
           return !input.was_file || input.is_gone || is_met_again(input);
         });
}

bool is_accounted_for(const Evidence& evidence, const EarlierResult& earlier, bool keeps_files) {
  const auto is_made_again = [&](const std::string& path) {
    const Touch* touch = evidence.find(path);
    return touch != nullptr && touch->access.written && !(touch->access.content_used && touch->access.before.exists());
  };
  const auto is_stray = [](const Touch& touch) { return is_kept_file(touch) && !touch.in_last_result; };
  const bool goes_by_times = std::ranges::any_of(
      evidence.touches, [](const Touch& touch) { return is_kept_file(touch) && touch.access.only_looked_at; });

  return earlier.is_sound && std::ranges::all_of(earlier.lost_files, is_made_again) &&
         std::ranges::none_of(evidence.touches, is_stray) &&
         std::ranges::all_of(earlier.inputs, [&](const EarlierInput& input) {
           return input.holds || (input.is_gone && !keeps_files) || was_dealt_with(input, goes_by_times);
         });
}

}  // namespace

Reliance reliance_of(const Evidence& evidence, const Roles& roles) {
  std::unordered_set<std::string_view> holding_kept;
  bool keeps_files = false;

  for (const Touch& touch : evidence.touches) {
    if (is_own_file(touch) && touch.access.content_used) {
      return Reliance::on_files;
    }
    if (!is_kept_file(touch)) {
      continue;
    }

    const Touch* folder = evidence.parent_of(touch);
    if (touch.access.consulted || (folder != nullptr && folder->access.listing)) {
      return Reliance::on_files;
    }
    keeps_files = true;
    for (auto at = parent_path(touch.path()); !at.empty() && holding_kept.insert(at).second;) {
      at = parent_path(at);
    }
  }

  // Notes that are not its own, or no longer, may vouch for its files as well.
  if (keeps_files && (roles.has_foreign_notes || std::ranges::any_of(evidence.touches, may_be_foreign_note))) {
    return Reliance::on_files;
  }

  const auto was_checked = [&](const Touch& touch) {
    return !touch.was_blind && touch.access.consulted && holding_kept.contains(touch.path());
  };
  return std::ranges::any_of(evidence.touches, was_checked) ? Reliance::on_folders : Reliance::none;
}

Lineage lineage_of(const Evidence& evidence, const Roles& roles, Reliance reliance, const EarlierResult& earlier) {
  if (reliance == Reliance::none) {
    return Lineage::clean;
  }

  const auto only_grows = [](const Touch& touch) {
    return is_own_file(touch) && touch.access.appended && !touch.access.opened;
  };
  if (std::ranges::any_of(evidence.touches, only_grows)) {
    return Lineage::exact;
  }

  const bool keeps_files = std::ranges::any_of(evidence.touches, is_kept_file);
  const bool has_stale_files =
      reliance == Reliance::on_folders && (std::ranges::any_of(earlier.inputs, &EarlierInput::is_gone) ||
                                           std::ranges::none_of(evidence.touches, [](const Touch& touch) {
                                             return is_kept_file(touch) && touch.in_last_result;
                                           }));
  if ((has_stale_files || (!keeps_files && earlier.lost_files.empty())) && did_it_all_again(earlier)) {
    return Lineage::clean;
  }
  return !roles.has_foreign_notes && is_accounted_for(evidence, earlier, keeps_files) ? Lineage::inherited
                                                                                      : Lineage::exact;
}

}  // namespace assay
