#include "cache/rules/roles.hpp"

#include <algorithm>
#include <unordered_map>

#include "support/paths.hpp"

namespace assay {
namespace {

const char* verb_for(const Touch& touch) {
  if (!touch.access.before.exists()) {
    return "created";
  }
  return touch.now.status.exists() ? "changed" : "deleted";
}

/// The bytes that were there could live on in what the job left.
bool was_updated(const Touch& touch) {
  return touch.effect == Touch::Effect::changed && touch.access.content_used && has_content(touch.access.before.kind) &&
         !touch.holds_the_same();
}

bool may_be_owned(const Touch& touch) {
  return touch.standing == GitStanding::ignored || (touch.is_declared_output && touch.standing != GitStanding::tracked);
}

class RoleJudge {
 public:
  explicit RoleJudge(const Evidence& evidence)
      : evidence_(evidence), holding_changes_(folders_holding_changes(evidence)) {
    for (const Touch& touch : evidence.touches) {
      const bool is_foreign = touch.in_workspace() && touch.maker != Maker::job && was_updated(touch);
      roles_.has_foreign_notes = roles_.has_foreign_notes || is_foreign;
      holds_given_bytes_ = holds_given_bytes_ || (is_foreign && touch.maker == Maker::nobody);

      if (touch.access.opened && touch.effect == Touch::Effect::none && touch.now.state.kind == FileKind::file) {
        modes_by_content_.emplace(touch.now.state.content, touch.now.state.mode);
      }
    }
  }

  Roles judge() {
    roles_.of_touches.reserve(evidence_.touches.size());
    for (const Touch& touch : evidence_.touches) {
      roles_.of_touches.push_back(judge(touch));
    }
    return std::move(roles_);
  }

 private:
  Judgement judge(const Touch& touch) {
    if (touch.effect == Touch::Effect::transient) {
      const Touch* folder = evidence_.parent_of(touch);
      const bool is_in_made_folder = folder != nullptr && (folder->maker == Maker::job || folder->access.written);
      return {touch.zone == Zone::temporary || is_in_made_folder ? FileRole::nothing : FileRole::input};
    }
    if (touch.effect == Touch::Effect::none) {
      return judge_unchanged(touch);
    }

    if (touch.zone == Zone::temporary) {
      return {FileRole::litter, {}, touch.access.content_used && touch.access.opened && touch.access.before.exists()};
    }
    if (!touch.in_workspace() || touch.path().empty() || has_part(touch.path(), ".git")) {
      return judge_out_of_reach(touch);
    }
    if (!touch.now.status.exists()) {
      return judge_deleted(touch);
    }
    return touch.now.status.kind == FileKind::folder ? judge_folder(touch) : judge_file(touch);
  }

  [[nodiscard]] Judgement judge_unchanged(const Touch& touch) const {
    const bool is_folder = touch.now.status.kind == FileKind::folder;
    const bool holds_changes = is_folder && holding_changes_.contains(touch.path());
    if (touch.maker == Maker::job) {
      // A clean run would have had to make the folders that this one asked for or wrote in.
      const bool is_needed = is_folder && (holds_changes || touch.access.creation_tried || touch.access.asked_for);
      return {is_needed ? FileRole::output : FileRole::kept, {Owner::job, touch.was_blind}};
    }

    // Whichever job comes first makes such a folder, and so does a restore.
    if (holds_changes && (touch.access.creation_tried || touch.is_declared_output || touch.is_siblings_folder)) {
      return {FileRole::output, {Owner::user, true}};
    }
    const bool is_met = touch.access.consulted || touch.access.written || touch.maker != Maker::shared;
    return {is_met ? FileRole::input : FileRole::nothing};
  }

  /// No restore writes there, so a hit needs the place as the job left it.
  Judgement judge_out_of_reach(const Touch& touch) {
    if (touch.holds_the_same()) {
      return {FileRole::input};
    }

    if (touch.in_workspace()) {
      return refuse(Refusal::changed_source,
                    "it {} {}, and nothing is ever restored into a .git; leave this job uncached", verb_for(touch),
                    touch.shown());
    }
    if (was_updated(touch) || touch.access.appended) {
      return refuse(Refusal::changed_outside, "it {} {}, outside the workspace; if a hit need not repeat that, {}",
                    verb_for(touch), touch.shown(), evidence_.advice_to_list("ignore", touch));
    }
    return {FileRole::input};
  }

  Judgement judge_deleted(const Touch& touch) {
    if (touch.maker == Maker::job) {
      return {};
    }
    if (!was_updated(touch) && (may_be_owned(touch) || touch.maker == Maker::shared)) {
      return {FileRole::deleted};
    }
    return refuse_changed_source(touch);
  }

  Judgement judge_folder(const Touch& touch) {
    const bool is_new = touch.access.before.kind != FileKind::folder || touch.access.creation_tried;
    if (has_content(touch.access.before.kind) && judge_deleted(touch).role == FileRole::nothing &&
        touch.maker != Maker::job) {
      return {};
    }

    if (is_new || touch.maker == Maker::job) {
      return {FileRole::output, {Owner::job, touch.was_blind && !touch.access.sought}};
    }
    return may_be_owned(touch) ? Judgement{FileRole::output, {Owner::user, false}, true} : refuse_changed_source(touch);
  }

  Judgement judge_file(const Touch& touch) {
    const Access& access = touch.access;
    const bool is_blind = touch.was_blind && !access.consulted;
    const bool is_fresh = (!has_content(access.before.kind) && !access.unstable) || !access.content_used;

    if (may_be_owned(touch) && !kept_odd_mode(touch) &&
        (touch.maker == Maker::job || (is_fresh && !holds_given_bytes_))) {
      return {FileRole::output, {Owner::job, is_blind}};
    }

    const bool is_made = touch.maker == Maker::job || touch.maker == Maker::shared;
    if (touch.holds_the_same() && (!is_fresh || !(is_made || may_be_owned(touch)))) {
      return {FileRole::input};
    }

    const bool is_new = !access.before.exists();
    const bool is_tracked = touch.standing == GitStanding::tracked;
    if (!may_be_owned(touch) && !touch.is_declared_output) {
      if (is_new && evidence_.declares_outputs) {
        refuse(Refusal::undeclared_output, "it left {} outside its outputs; have git ignore it, or {}", touch.shown(),
               evidence_.advice_to_list("outputs", touch));
      } else if (!is_new && (is_tracked || touch.maker == Maker::nobody)) {
        return refuse_changed_source(touch);
      }
    }

    const bool is_users = is_tracked || (!is_fresh && touch.maker == Maker::nobody);
    const bool is_private =
        access.before.kind == FileKind::file && (~access.before.mode & ~evidence_.umask & 0044U) != 0;
    if (is_private && touch.maker == Maker::nobody && (is_users || kept_odd_mode(touch))) {
      return refuse(Refusal::secret,
                    "it changed {}, which is private and so is never copied; leave this job uncached, or {}",
                    touch.shown(), evidence_.advice_to_list("ignore", touch));
    }

    const bool is_steered = was_steered_by(touch);
    return {FileRole::output, {is_users ? Owner::user : Owner::shared, !is_steered}, is_steered, kept_odd_mode(touch)};
  }

  /// A file that is overwritten in place keeps its mode. A new one would get the umask's, or that of what it is a copy
  /// of.
  [[nodiscard]] bool kept_odd_mode(const Touch& touch) const {
    if (!touch.kept_mode || touch.access.content_used) {
      return false;
    }

    const auto [begin, end] = modes_by_content_.equal_range(touch.now.state.content);
    const auto is_its_mode = [&](const auto& source) {
      return (source.second & ~evidence_.umask) == touch.now.state.mode;
    };
    if (begin != end && touch.access.consulted) {
      return std::none_of(begin, end, is_its_mode);
    }
    return touch.maker != Maker::job && touch.now.state.mode != (0666 & ~evidence_.umask);
  }

  /// Whether what the job found at a path that it then wrote can show in its result.
  [[nodiscard]] bool was_steered_by(const Touch& touch) const {
    const Touch* folder = evidence_.parent_of(touch);
    return touch.access.consulted || kept_odd_mode(touch) || (folder != nullptr && folder->access.listing);
  }

  Judgement refuse_changed_source(const Touch& touch) {
    return refuse(
        Refusal::changed_source,
        "it {} {}, which no job made; leave a job that edits sources uncached, or if that file is scratch, {}",
        verb_for(touch), touch.shown(), evidence_.advice_to_list("ignore", touch));
  }

  /// The first reason stands.
  template <typename... Args>
  Judgement refuse(Refusal kind, fmt::format_string<Args...> format, Args&&... args) {
    if (!roles_.refusal) {
      roles_.refusal.emplace(kind, format, std::forward<Args>(args)...);
    }
    return {};
  }

  const Evidence& evidence_;
  Roles roles_;
  std::unordered_multimap<Digest, std::uint16_t> modes_by_content_;  ///< Of the files that it read.
  std::unordered_set<std::string_view> holding_changes_;

  /// A given file was updated or moved. What is new may then be its only copy, or be vouched for by it.
  bool holds_given_bytes_ = false;
};

}  // namespace

bool may_be_foreign_note(const Touch& touch) {
  const Access& access = touch.access;
  const bool was_read =
      access.before.kind == FileKind::file && access.before.size > 0 && access.content_used && access.opened;
  const bool was_written = touch.effect == Touch::Effect::changed && touch.standing == GitStanding::ignored;
  return touch.in_workspace() && touch.maker != Maker::job && was_read && (was_written || !touch.was_blind);
}

Roles judge_roles(const Evidence& evidence) {
  return RoleJudge(evidence).judge();
}

}  // namespace assay
