// Every read, execution, failed probe and link on the way is an input, and a file that was only looked at depends on
// its content. So are the names in a listed folder, less those that the job itself writes.

#include <algorithm>
#include <unordered_set>

#include "cache/look_up/manifest_check.hpp"
#include "cache/record/rules.hpp"
#include "cache/refused.hpp"
#include "sandbox/work_tree.hpp"
#include "support/parallel.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// Folders outside the workspace that need no fact, since something in them has one.
std::unordered_set<std::string_view> implied_folders(Trace& trace) {
  std::unordered_set<std::string_view> folders;
  for (const Touch& touch : trace.touches()) {
    if (!touch.in_workspace && touch.access->before.exists()) {
      folders.insert(parent_path(touch.path()));
    }
  }
  return folders;
}

/// A folder's times move with every name in it, which counts only if it was listed.
bool is_untouched(const FileStatus& before, const FileStatus& now) {
  const bool has_content = before.kind == FileKind::file || before.kind == FileKind::link;
  return has_content ? now == before : now.kind == before.kind && now.mode == before.mode;
}

void refuse_if_moved(const Touch& touch) {
  const Access& access = *touch.access;
  if (access.unstable || !is_untouched(access.before, touch.now.status)) {
    refuse_moved_input(touch.shown());
  }

  if (access.before.kind == FileKind::other && (access.opened || access.written)) {
    throw Refused(Refusal::connection,
                  "it used the pipe or device {}, so something went unseen; set cache.network: true if that cannot "
                  "change its result",
                  touch.shown());
  }
}

void read_inputs(const Subject& subject, const std::vector<Touch*>& inputs) {
  parallel_for(inputs.size(), 128, [&](std::size_t begin, std::size_t end) {
    for (Touch* touch : std::span(inputs).subspan(begin, end - begin)) {
      touch->read(subject.disk);

      const Access& access = *touch->access;
      const bool is_comparable = access.content && (access.written || !is_git_index(access.path));
      if (is_comparable && *access.content != touch->now.state.content) {
        refuse_moved_input(touch->shown());
      }
    }
  });
}

/// Whichever job comes first makes such a folder, and so does a restore.
Fact fact_above_outputs(const Touch& touch) {
  return {touch.path(), FileState(), Disk::state_of(touch.path(), touch.now.status)};
}

/// Whether what the job found at a path that it then wrote can show in its result.
bool was_steered_by(const Subject& subject, const Trace& trace, const Touch& touch) {
  const FileStatus& before = touch.access->before;
  const Access* folder = trace.access_to(parent_path(touch.access->path));

  // A file that is overwritten in place keeps its mode.
  const bool kept_odd_mode = before.kind == FileKind::file && before.inode == touch.now.status.inode &&
                             before.mode != (0666 & ~subject.context.umask);
  return touch.access->consulted || kept_odd_mode || (folder != nullptr && folder->listing);
}

/// For each folder, the names in it that the job wrote, and whether each was there before or is now.
using WrittenNames = std::map<std::string_view, std::map<std::string_view, bool>>;

WrittenNames written_names(const Subject& subject, Trace& trace) {
  WrittenNames names;
  for (const Touch& touch : trace.touches()) {
    const bool is_above_outputs = touch.in_workspace && touch.now.status.kind == FileKind::folder &&
                                  subject.is_above_declared_outputs(touch.path());
    if ((touch.effect != Touch::Effect::none || is_above_outputs) && !touch.in_declared_outputs) {
      const std::string_view path = touch.access->path;
      names[parent_path(path)][file_name(path)] = touch.effect != Touch::Effect::transient;
    }
  }
  return names;
}

Listing listing_of(const Subject& subject, const Touch& touch, const WrittenNames& written) {
  Listing listing{.path = touch.path()};
  if (touch.access->listing) {
    listing.entries = subject.entries_that_count(touch.access->path, *touch.access->listing);
  }

  if (const auto names = written.find(touch.access->path); names != written.end()) {
    std::erase_if(listing.entries, [&](const FolderEntry& entry) { return names->second.contains(entry.name); });
    for (const auto& [name, lasts] : names->second) {
      if (lasts) {
        listing.except.emplace_back(name);
      }
    }
  }
  return listing;
}

/// Gives the stamp under which the listing holds.
Stamp confirm_listing(const Subject& subject, const Touch& touch, const Listing& listing) {
  const Stamp stamp = lasting_stamp(touch.now.status, wall_clock_ns());
  const auto changes =
      compare_entries(listing.path, listing.entries, current_entries(subject, listing, touch.now.status));
  if (changes.empty()) {
    return stamp;
  }

  if (touch.in_workspace) {
    subject.context.neighbours.note_reads(subject.index, {changes.front().first});
  }
  throw Refused(Refusal::input_changed, "it lists {}, and {} while it ran", touch.shown(), changes.front().second);
}

}  // namespace

void refuse_moved_input(const std::string& shown) {
  throw Refused(Refusal::input_changed, "{} changed while it ran", shown);
}

bool add_inputs(const Subject& subject, Trace& trace, const Scan& declared, ManifestDraft& draft) {
  const auto implied = implied_folders(trace);
  std::vector<Touch*> inputs;

  for (Touch& touch : trace.touches()) {
    const Access& access = *touch.access;
    const bool is_folder = touch.now.status.kind == FileKind::folder;

    if (touch.effect == Touch::Effect::changed || touch.in_declared_outputs) {
      continue;
    }

    if (touch.in_workspace && is_folder && subject.is_above_declared_outputs(touch.path())) {
      draft.add(fact_above_outputs(touch));
      continue;
    }
    if (access.before.kind != FileKind::other || !subject.rules.network) {
      refuse_if_moved(touch);
    }

    const bool is_given =
        is_folder && (implied.contains(touch.path()) || subject.context.places.is_given_folder(access.path));
    if (!is_given && declared.find(touch.path()) == nullptr) {
      inputs.push_back(&touch);
    }
  }

  read_inputs(subject, inputs);
  bool names_root = false;
  for (const Touch* touch : inputs) {
    names_root = names_root || touch->now.names_root;
    for (const std::string& spelling : touch->spellings) {
      draft.add(Fact{spelling, touch->now.state}, touch->now.stamp);
    }
  }
  return names_root;
}

void add_listings(const Subject& subject, Trace& trace, const std::vector<Change>& changes, ManifestDraft& draft) {
  const WrittenNames written = written_names(subject, trace);

  for (const Touch& touch : trace.touches()) {
    if (!touch.access->listing || touch.in_declared_outputs || touch.effect == Touch::Effect::transient) {
      continue;
    }

    Listing listing = listing_of(subject, touch, written);
    const Stamp stamp = confirm_listing(subject, touch, listing);
    for (const std::string& spelling : touch.spellings) {
      listing.path = spelling;
      draft.add(listing, stamp);
    }
  }

  // A job that found a folder missing might have read or emptied it, had it been there. So where the folder that it
  // left is to match as well, that folder and those below it must hold nothing else.
  std::unordered_set<std::string_view> sought;
  for (const Change& change : changes) {
    const Touch& touch = *change.touch;
    const bool is_new_folder = touch.now.status.kind == FileKind::folder && !touch.access->before.exists();
    if (!is_new_folder || !change.is_ignored || subject.is_above_declared_outputs(touch.path()) ||
        (!touch.access->sought && !sought.contains(parent_path(touch.path())))) {
      continue;
    }

    sought.insert(touch.path());
    if (!touch.access->listing) {
      draft.add(listing_of(subject, touch, written));
    }
  }
}

bool add_earlier_states(const Subject& subject, Trace& trace, const std::vector<Change>& changes,
                        ManifestDraft& draft) {
  bool names_root = false;

  for (const Change& change : changes) {
    Touch& touch = *change.touch;
    if (touch.in_workspace && touch.now.status.kind == FileKind::folder &&
        subject.is_above_declared_outputs(touch.path())) {
      draft.add(fact_above_outputs(touch));
      continue;
    }

    if (!was_steered_by(subject, trace, touch) && change.role != Change::Role::rewritten) {
      continue;
    }

    touch.read(subject.disk);
    names_root = names_root || (touch.now.names_root && touch.access->before.exists());

    Fact fact{.state = touch.state_before()};
    if (change.is_ignored && touch.now.state != fact.state) {
      fact.left = touch.now.state;
    }
    const bool holds_now = fact.left || touch.now.state == fact.state;
    for (const std::string& spelling : touch.spellings) {
      fact.path = spelling;
      draft.add(fact, holds_now ? touch.now.stamp : no_stamp);
    }
  }

  // A file of the user's among the declared outputs was not emptied away, so the job may have gone by it.
  for (const Touch& touch : trace.touches()) {
    const FileKind kind = touch.access->before.kind;
    if (touch.in_declared_outputs && touch.effect == Touch::Effect::changed && touch.access->consulted &&
        (kind == FileKind::file || kind == FileKind::link)) {
      draft.add(Fact{touch.path(), touch.state_before()});
    }
  }
  return names_root;
}

}  // namespace assay
