#include "cache/record/gather.hpp"

#include "cache/footprint/siblings.hpp"
#include "cache/rules/crawl.hpp"
#include "cache/rules/time_order.hpp"
#include "cache/rules/upward_listings.hpp"
#include "cache/rules/words.hpp"
#include "stores/log.hpp"
#include "support/paths.hpp"
#include "support/sorted.hpp"

namespace assay {
namespace {

void for_each_touch(Evidence& evidence, std::size_t grain, const std::function<void(Touch&)>& visit) {
  parallel_for(evidence.touches.size(), grain, [&](std::size_t begin, std::size_t end) {
    std::ranges::for_each(std::span(evidence.touches).subspan(begin, end - begin), visit);
  });
}

/// Both are sorted, and so is the result.
void merge_into(std::vector<Access>& accesses, std::vector<Access> more) {
  if (!more.empty()) {
    std::ranges::move(more, std::back_inserter(accesses));
    std::ranges::sort(accesses, {}, &Access::path);
  }
}

class Gatherer {
 public:
  Gatherer(const JobScope& scope, std::vector<Access> accesses, const Footprint& found)
      : scope_(scope), places_(scope.context.places), accesses_(std::move(accesses)), found_(found) {}

  Evidence gather() {
    add_untouched_files();
    replace_upward_listings(places_.root(), accesses_);
    evidence_.touches.reserve(accesses_.size());
    std::vector<Access*> kept;
    for (Access& access : accesses_) {
      if (std::optional<Touch> touch = touch_for(access)) {
        evidence_.touches.push_back(std::move(*touch));
        kept.push_back(&access);
      }
    }
    for (std::size_t at = 0; at < kept.size(); ++at) {
      evidence_.touches[at].access = std::move(*kept[at]);
    }

    for_each_touch(evidence_, 256, [this](Touch& touch) { look_again(touch); });
    ask_who_made_them();
    return std::move(evidence_);
  }

 private:
  void add_untouched_files() {
    std::vector<Access> untouched;
    for (const MadeFile& file : found_.files) {
      if (std::string path = places_.absolute(file.path); find_by_path(accesses_, path) == nullptr) {
        untouched.push_back({.path = std::move(path), .before = file.status});
      }
    }
    merge_into(accesses_, std::move(untouched));
  }

  /// Without its access, which the others still need.
  [[nodiscard]] std::optional<Touch> touch_for(const Access& access) const {
    Touch touch{.zone = scope_.zone_of(access.path)};
    const auto from_root = path_below(places_.root(), access.path);
    if ((touch.zone == Zone::exempt && access.executed && !access.written) ||
        (touch.zone == Zone::temporary && access.climbed)) {
      touch.zone = from_root ? Zone::workspace : Zone::outside;
    }

    const bool is_folder_or_missing = access.before.kind == FileKind::folder || !access.before.exists();
    const bool is_there_anyway = is_folder_or_missing && !access.listing && !from_root &&
                                 (places_.is_given_folder(access.path) || places_.is_way_to_tool_state(access.path));
    if (touch.zone == Zone::exempt || is_there_anyway || scope_.excludes(access.path)) {
      return std::nullopt;
    }

    touch.now.path = from_root.value_or(access.path);
    touch.fixed_portable_path = places_.fixed_portable_path(access.path);
    touch.portable_paths =
        from_root ? std::vector{touch.now.path} : places_.portable_paths(access.path, approach_to(access));
    return touch;
  }

  [[nodiscard]] Approach approach_to(const Access& access) const {
    Approach approach{.climbed = access.climbed, .missing = !access.before.exists()};
    const std::string_view ancestor = places_.common_ancestor(access.path);
    const std::string_view rest = path_below(ancestor, access.path).value_or("");
    const std::string_view name = rest.substr(0, rest.find('/'));

    approach.searched = !name.empty();
    for (std::string_view folder = places_.root(); approach.searched && folder != ancestor;
         folder = parent_path(folder)) {
      approach.searched = find_by_path(accesses_, join_path(folder, name)) != nullptr;
    }
    return approach;
  }

  void look_again(Touch& touch) const {
    Access& access = touch.access;
    if (access.listing) {
      access.listing = scope_.entries_that_count(access.path, std::move(*access.listing));
      std::erase_if(*access.listing, [&](const FolderEntry& entry) {
        return entry.kind == FileKind::folder && scope_.holds_only_tool_state(join_path(touch.path(), entry.name));
      });
    }

    // Most paths outside are a search for a program. What the job saw there is the whole fact.
    const bool has_no_content = !access.before.exists() || (access.before.kind == FileKind::folder && !access.listing);
    if (has_no_content && !touch.in_workspace() && !access.written) {
      touch.now.status = access.before;
      return;
    }

    touch.now.status = scope_.disk.status(touch.path());
    if (touch.now.status.kind == FileKind::folder && scope_.holds_only_tool_state(touch.path())) {
      access = {.path = std::move(access.path), .consulted = true, .named = access.named};
      touch.now.status = {};
    }
    if (touch.in_workspace()) {
      recognise(touch);
    }
    if (access.written) {
      find_effect(touch);
    }
  }

  void recognise(Touch& touch) const {
    const bool is_folder = touch.now.status.kind == FileKind::folder;
    touch.is_declared_output =
        scope_.is_declared_output(touch.path()) || (is_folder && scope_.is_above_declared_outputs(touch.path()));

    if (const MadeFile* lost = find_by_path(found_.lost, touch.path())) {
      touch.was_blind = lost->traits.blind;
    }
    const MadeFile* made = find_by_path(found_.files, touch.path());
    const FileStatus& before = touch.access.before;
    if (made == nullptr || before.kind != made->status.kind) {
      return;
    }

    // Somebody may have edited it since the run began.
    touch.was_blind = made->traits.blind;
    if (has_content(before.kind) && before != made->status && touch.access.content != made->state.content) {
      return;
    }

    touch.maker = made->traits.owner == Owner::job ? Maker::job : Maker::shared;
    touch.in_last_result = made->in_last_result;
    if (has_content(before.kind)) {
      touch.access.content = made->state.content;
    }
    if (!touch.access.written && touch.now.status == made->status) {
      touch.now = made->snapshot();
    } else if (is_folder) {
      scope_.disk.read(touch.now);
    }
  }

  void find_effect(Touch& touch) const {
    const Access& access = touch.access;
    const FileStatus& before = access.before;
    const FileStatus& now = touch.now.status;
    if (!before.exists() && !now.exists()) {
      touch.effect = Touch::Effect::transient;
      return;
    }

    // A write may have shared its timestamps with the one before.
    const bool is_log = touch.zone == Zone::temporary && access.appended && !access.opened;
    if ((before.exists() || !touch.in_workspace() || !has_content(now.kind)) && !is_log) {
      scope_.disk.read(touch.now);
    }

    const bool is_same =
        has_content(before.kind)
            ? now == before && !is_log && access.content.value_or(touch.now.state.content) == touch.now.state.content
            : now.kind == before.kind && now.mode == before.mode && !(access.creation_tried && access.listing);
    touch.effect = is_same ? Touch::Effect::none : Touch::Effect::changed;

    // A new file may get the inode of the one that it replaces.
    touch.kept_mode = before.kind == FileKind::file && before.inode == now.inode && before.mode == now.mode &&
                      touch.effect == Touch::Effect::changed && birth_time_ns(access.path) <= before.changed_ns;
  }

  void ask_who_made_them() {
    std::vector<bool> is_compared(evidence_.touches.size());
    for (const std::size_t at : compared_by_time(evidence_)) {
      is_compared[at] = true;
    }

    const auto written_in = folders_holding_changes(evidence_);
    std::vector<Touch*> asked;
    std::vector<std::string> paths;
    for (std::size_t at = 0; at < evidence_.touches.size(); ++at) {
      Touch& touch = evidence_.touches[at];
      const FileKind kind = touch.now.status.exists() ? touch.now.status.kind : touch.access.before.kind;
      const bool is_new_folder = kind == FileKind::folder && !touch.access.before.exists();
      const bool may_be_siblings = written_in.contains(touch.path()) && !is_within(touch.path(), scope_.job.dir);
      const bool is_own_file = touch.maker == Maker::job && kind != FileKind::folder;
      if (touch.in_workspace() && !is_new_folder &&
          (touch.effect == Touch::Effect::changed || is_compared[at] || is_own_file || may_be_siblings)) {
        asked.push_back(&touch);
        paths.push_back(touch.path() + (kind == FileKind::folder ? "/" : ""));
      }
    }

    const auto standings = paths.empty() ? std::vector<GitStanding>() : scope_.context.git.standing_of(paths);
    for (std::size_t at = 0; at < asked.size(); ++at) {
      note_standing(*asked[at], standings[at]);
    }
  }

  void note_standing(Touch& touch, GitStanding standing) const {
    touch.standing = standing;
    if (touch.access.before.kind == FileKind::folder) {
      touch.is_siblings_folder = standing == GitStanding::ignored && touch.maker == Maker::nobody &&
                                 Siblings(scope_).made_itself(touch.path(), touch.now.status);
      return;
    }

    if (standing == GitStanding::tracked) {
      touch.maker = Maker::nobody;
    } else if (touch.maker == Maker::job && standing != GitStanding::ignored && !touch.is_declared_output) {
      touch.maker = Maker::shared;
    } else if (touch.maker == Maker::nobody && touch.access.before.exists()) {
      const auto state = touch.effect == Touch::Effect::none
                             ? std::nullopt
                             : std::optional(touch.state_before().value_or(FileState()));
      touch.maker = scope_.context.makers.is_made_by_another(scope_.index, touch.path(), state) ? Maker::other_job
                                                                                                : Maker::nobody;
    }
  }

  const JobScope& scope_;
  const Places& places_;
  std::vector<Access> accesses_;
  const Footprint& found_;
  Evidence evidence_{.job_dir = scope_.job.dir,
                     .declares_outputs = scope_.rules.outputs.has_value(),
                     .may_use_network = scope_.rules.network,
                     .umask = scope_.context.umask};
};

/// Only where a crawl came across something, since the footprints of all jobs have to be read for it.
PathSet find_siblings(const JobScope& scope, const Evidence& evidence) {
  PathSet paths;
  Siblings siblings(scope);
  for (const Touch& folder : evidence.touches) {
    if (!folder.access.listing || !folder.in_workspace()) {
      continue;
    }

    const auto touch_of = [&](const FolderEntry& entry) {
      return evidence.find(join_path(folder.access.path, entry.name));
    };
    const auto is_only_met = [&](const FolderEntry& entry) {
      const Touch* touch = touch_of(entry);
      return (touch == nullptr || !is_deliberate(*touch)) &&
             !scope.rules.inputs.covers(join_path(folder.path(), entry.name));
    };
    if (std::ranges::none_of(*folder.access.listing, is_only_met)) {
      continue;
    }

    for (const FolderEntry& entry : *folder.access.listing) {
      const Touch* touch = touch_of(entry);
      const bool is_its_own = touch != nullptr && (touch->access.written || touch->maker == Maker::job);
      if (!is_its_own && siblings.made(join_path(folder.path(), entry.name))) {
        paths.insert(join_path(folder.access.path, entry.name));
      }
    }
    if (!folder.access.written && folder.maker != Maker::job && !folder.path().empty() &&
        siblings.made(folder.path())) {
      paths.insert(folder.access.path);
    }
  }
  return paths;
}

}  // namespace

Evidence gather_evidence(const JobScope& scope, std::vector<Access> accesses, const Footprint& found) {
  return Gatherer(scope, std::move(accesses), found).gather();
}

void read_log(const BlobStore& blobs, const StoredLog& log, const Tap& tap) {
  LogReader reader(blobs.locate(log));
  while (const auto frame = reader.next()) {
    tap(frame->bytes);
  }
}

void discount_crawl_of(const JobScope& scope, Evidence& evidence, const std::optional<StoredLog>& log) {
  const PathSet siblings = find_siblings(scope, evidence);
  const PathSet names = names_to_look_for(evidence, siblings);
  if (names.empty() || !log) {
    return;
  }

  FileNameSearch search(names);
  const Tap feed = [&](std::string_view bytes) { search.feed(bytes); };
  read_log(scope.context.store.blobs(), *log, feed);
  search.end_text();

  for (Touch& touch : evidence.touches) {
    if (touch.effect == Touch::Effect::changed && touch.now.status.kind == FileKind::file) {
      scope.disk.read(touch.now, feed);
      search.end_text();
    }
  }
  discount_crawl(evidence, siblings, search.found());
}

void read_inputs(const JobScope& scope, Evidence& evidence, const Scan& declared) {
  for_each_touch(evidence, 128, [&](Touch& touch) {
    Access& access = touch.access;
    if (touch.now.is_read || touch.effect == Touch::Effect::changed) {
      return;
    }

    const FileSnapshot* known = find_by_path(declared.files, touch.path());
    bool is_whole = true;
    if (known != nullptr && known->status == touch.now.status && known->stamp != no_stamp) {
      touch.now = *known;
    } else {
      is_whole = scope.disk.read_input(touch.now);
      access.unstable = access.unstable ||
                        (has_content(touch.now.status.kind) && scope.disk.status(touch.path()) != touch.now.status);
    }

    const bool is_comparable = is_whole && access.content && !is_git_index(access.path);
    access.unstable = access.unstable || (is_comparable && *access.content != touch.now.state.content);
  });
}

void add_unseen_changes(std::vector<Access>& accesses, const JobScope& scope, const Scan& before,
                        const Footprint& found) {
  std::vector<Access> unseen;
  const Scan after = scope.scan_outputs();
  pair_up(before.files, &FileSnapshot::path, after.files, &FileSnapshot::path,
          [&](const FileSnapshot* was, const FileSnapshot* is) {
            const std::string& path = (was != nullptr ? was : is)->path;
            const bool is_folder = was != nullptr && is != nullptr && was->status.kind == FileKind::folder &&
                                   is->status.kind == FileKind::folder;
            Access access{.path = scope.context.places.absolute(path), .consulted = was != nullptr, .named = true};
            access.creation_tried = was == nullptr ? is->status.kind == FileKind::folder : is_folder;
            access.written = was == nullptr || is == nullptr || (!is_folder && was->status != is->status);

            // Nobody saw whether it read what was there.
            if (was != nullptr) {
              access.before = was->status;
              access.content = has_content(was->state.kind) ? std::optional(was->state.content) : std::nullopt;
              access.content_used = found.own(path) == nullptr || !access.written;
            }
            unseen.push_back(std::move(access));
          });

  // What was observed says more, unless it missed the change.
  std::erase_if(unseen, [&](const Access& access) {
    const Access* seen = find_by_path(accesses, access.path);
    return seen != nullptr && (seen->written || !access.written);
  });
  std::erase_if(accesses, [&](const Access& access) { return find_by_path(unseen, access.path) != nullptr; });
  merge_into(accesses, std::move(unseen));
}

}  // namespace assay
