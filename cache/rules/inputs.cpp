#include "cache/rules/inputs.hpp"

#include <map>
#include <unordered_set>

#include "support/paths.hpp"

namespace assay {
namespace {

/// A folder's times move with every name in it, which counts only if it was listed.
bool is_untouched(const FileStatus& before, const FileStatus& now) {
  return has_content(before.kind) ? now == before : now.kind == before.kind && now.mode == before.mode;
}

class InputFinder {
 public:
  InputFinder(const Evidence& evidence, const Roles& roles, Lineage lineage)
      : evidence_(evidence), roles_(roles), lineage_(lineage) {}

  Inputs find() {
    for (std::size_t at = 0; at < evidence_.touches.size(); ++at) {
      note_name(evidence_.touches[at], roles_.of_touches[at]);
    }
    for (std::size_t at = 0; at < evidence_.touches.size(); ++at) {
      add_facts(evidence_.touches[at], roles_.of_touches[at]);
      add_listing(evidence_.touches[at], roles_.of_touches[at]);
    }
    return std::move(inputs_);
  }

 private:
  void note_name(const Touch& touch, const Judgement& judgement) {
    const bool is_output = is_in_result(judgement, lineage_);
    const bool is_only_rewritten = judgement.role == FileRole::input && touch.access.before.exists();
    if (is_output || (touch.effect != Touch::Effect::none && !is_only_rewritten) || judgement.role == FileRole::kept) {
      const bool lasts = is_output || (!touch.in_workspace() && touch.now.status.exists());
      written_names_[parent_path(touch.access.path)][file_name(touch.access.path)] = lasts;
    }
    if (!touch.in_workspace() && touch.access.before.exists()) {
      implied_folders_.insert(parent_path(touch.access.path));
    }
  }

  void add(const Touch& touch, Fact fact, Stamp stamp = no_stamp) {
    for (const std::string& portable_path : touch.portable_paths) {
      fact.path = portable_path;
      inputs_.facts.push_back({fact, stamp, &touch});
    }
  }

  void add_facts(const Touch& touch, const Judgement& judgement) {
    if (judgement.role == FileRole::input) {
      add_input(touch);
    } else if (judgement.role == FileRole::deleted) {
      add(touch, {});
    } else if (judgement.role == FileRole::litter && has_content(touch.now.status.kind)) {
      inputs_.litter.push_back({touch.portable_paths.back(), touch.now.state, touch.access.appended});
    } else if (judgement.role == FileRole::kept && is_in_result(judgement, lineage_)) {
      refuse_if_moved(touch);
    }

    if (judgement.earlier_state_counts) {
      if (touch.access.unstable) {
        refuse_moved_input(touch.shown());
      }
      const bool only_mode_counts =
          judgement.kept_odd_mode && !touch.access.content_used && touch.standing == GitStanding::ignored;
      add(touch,
          {.state = earlier_state_of(touch), .left = only_mode_counts ? std::optional(touch.now.state) : std::nullopt});
    } else if (lineage_ == Lineage::exact && touch.maker == Maker::job) {
      // Finding what this run left is as good as what it found, unless each run adds to it.
      Fact fact{.state = earlier_state_of(touch)};
      fact.left = touch.access.appended && !touch.access.opened ? fact.state : touch.now.state;
      add(touch, fact, fact.left == touch.now.state ? touch.now.stamp : no_stamp);
    }
  }

  [[nodiscard]] FileState earlier_state_of(const Touch& touch) const {
    const std::optional<FileState> state = touch.state_before();
    if (!state) {
      throw Refused(Refusal::unobserved, "it wrote {}, which could not be read beforehand; {}", touch.shown(),
                    evidence_.advice_to_list("ignore", touch));
    }
    return *state;
  }

  void add_input(const Touch& touch) {
    const Access& access = touch.access;
    const Touch* folder = evidence_.parent_of(touch);

    // What lies below a folder says all about it, and a file says all about the paths below it.
    const bool is_on_the_way = !access.named && (access.before.kind == FileKind::folder || !access.before.exists());
    const bool is_implied = access.before.kind == FileKind::folder && implied_folders_.contains(access.path);
    const bool is_below_file = folder != nullptr && folder->now.status.kind == FileKind::file;
    if (((is_on_the_way || is_implied) && !access.written) || is_below_file || touch.path().empty()) {
      return;
    }

    if (touch.effect != Touch::Effect::changed &&
        (access.before.kind != FileKind::other || !evidence_.may_use_network)) {
      refuse_if_moved(touch);
    }
    add(touch, {.state = touch.now.state}, touch.now.stamp);
  }

  static void refuse_if_moved(const Touch& touch) {
    const Access& access = touch.access;
    if (access.unstable || !is_untouched(access.before, touch.now.status)) {
      refuse_moved_input(touch.shown());
    }

    if (access.before.kind == FileKind::other && (access.opened || access.written)) {
      throw Refused(Refusal::connection,
                    "it used the pipe or device {}, so something went unseen; if that cannot change its result, add "
                    "`network: true` to its cache",
                    touch.shown());
    }
  }

  /// A job that found a folder missing might have read or emptied it, had it been there. So such a folder, and those
  /// below it, must hold nothing but what the job leaves.
  bool must_be_empty(const Touch& touch, const Judgement& judgement) {
    const Touch* folder = evidence_.parent_of(touch);
    const bool is_new_folder = judgement.role == FileRole::output && touch.now.status.kind == FileKind::folder &&
                               touch.access.before.kind != FileKind::folder;
    if (is_new_folder &&
        (touch.access.sought || (folder != nullptr && (folder->access.listing || emptied_.contains(folder))))) {
      emptied_.insert(&touch);
    }
    return emptied_.contains(&touch);
  }

  void add_listing(const Touch& touch, const Judgement& judgement) {
    const bool is_gone = touch.effect != Touch::Effect::none && touch.now.status.kind != FileKind::folder;
    const bool is_litter = judgement.role == FileRole::litter;
    if ((!must_be_empty(touch, judgement) && !touch.access.listing) || is_gone || is_litter) {
      return;
    }

    Listing listing{.entries = touch.access.listing.value_or(std::vector<FolderEntry>())};
    if (const auto names = written_names_.find(touch.access.path); names != written_names_.end()) {
      std::erase_if(listing.entries, [&](const FolderEntry& entry) { return names->second.contains(entry.name); });
      for (const auto& [name, lasts] : names->second) {
        if (lasts) {
          listing.except.emplace_back(name);
        }
      }
    }

    for (const std::string& portable_path : touch.portable_paths) {
      listing.path = portable_path;
      inputs_.listings.push_back({listing, no_stamp, &touch});
    }
  }

  const Evidence& evidence_;
  const Roles& roles_;
  Lineage lineage_;
  Inputs inputs_;

  /// For each folder, the names in it that are the job's work, and whether each is there after a hit.
  std::map<std::string_view, std::map<std::string_view, bool>> written_names_;
  std::unordered_set<std::string_view> implied_folders_;
  std::unordered_set<const Touch*> emptied_;
};

}  // namespace

bool is_in_result(const Judgement& judgement, Lineage lineage) {
  return judgement.role == FileRole::output || (judgement.role == FileRole::kept && lineage != Lineage::clean);
}

Inputs find_inputs(const Evidence& evidence, const Roles& roles, Lineage lineage) {
  return InputFinder(evidence, roles, lineage).find();
}

void refuse_moved_input(const std::string& shown) {
  throw Refused(Refusal::input_changed, "{} changed while it ran", shown);
}

}  // namespace assay
