// A job may leave new files in the workspace, and change what git ignores or what it left itself. With declared
// outputs it may leave only those, and ignored scratch. Any other change is one that a restore would not repeat.

#include <algorithm>

#include "cache/record/rules.hpp"
#include "cache/refused.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// By content, not by how the file was opened.
bool holds_the_same(const Subject& subject, Touch& touch) {
  if (!touch.access->before.exists() || touch.access->before.kind != touch.now.status.kind) {
    return false;
  }

  touch.read(subject.disk);
  return touch.now.state == touch.state_before();
}

const char* verb_for(const Touch& touch) {
  if (!touch.access->before.exists()) {
    return "created";
  }
  return touch.now.status.exists() ? "changed" : "deleted";
}

Change judge_foreign(const Subject& subject, Touch& touch) {
  if (holds_the_same(subject, touch)) {
    return {&touch, Change::Role::rewritten};
  }

  if (touch.in_workspace) {
    throw Refused(Refusal::changed_source,
                  "it {} {}, and nothing is ever restored into a .git; leave this job uncached", verb_for(touch),
                  touch.shown());
  }
  throw Refused(Refusal::changed_outside,
                "it {} {}, outside the workspace; add that to cache.ignore if it need not be repeated", verb_for(touch),
                touch.shown());
}

Change judge_unignored(const Subject& subject, Touch& touch, GitStanding standing, Ownership& ownership) {
  const bool is_new = !touch.access->before.exists();
  const bool is_folder = touch.now.status.kind == FileKind::folder;
  if (holds_the_same(subject, touch)) {
    return {&touch, Change::Role::rewritten};
  }

  if (subject.rules.outputs) {
    // A new folder is judged by what is in it.
    if (is_new && is_folder && !subject.disk.list(touch.path()).empty()) {
      return {&touch, Change::Role::scratch, true};
    }
    if (is_new) {
      throw Refused(Refusal::undeclared_output,
                    "it left {} outside its outputs; add that to cache.outputs, to cache.ignore or, in a repository "
                    "that git can read, to .gitignore",
                    touch.shown());
    }
  } else if (is_new ||
             (standing != GitStanding::tracked && ownership.was_left_by_job(touch.path(), touch.state_before()))) {
    return {&touch, Change::Role::output};
  }

  throw Refused(
      Refusal::changed_source,
      "it {} {}, which git does not report as ignored; add an output to cache.outputs, and scratch to cache.ignore",
      verb_for(touch), touch.shown());
}

}  // namespace

std::vector<Change> judge_changes(const Subject& subject, Trace& trace, Ownership& ownership) {
  std::vector<Change> changes;
  std::vector<Touch*> local;
  std::vector<std::string> paths;

  for (Touch& touch : trace.touches()) {
    if (touch.effect != Touch::Effect::changed || touch.in_declared_outputs) {
      continue;
    }

    const FileKind kind = touch.now.status.exists() ? touch.now.status.kind : touch.access->before.kind;
    if (!touch.in_workspace || touch.path().empty() || has_part(touch.path(), ".git")) {
      changes.push_back(judge_foreign(subject, touch));
    } else if (touch.now.status.kind == FileKind::folder && subject.is_above_declared_outputs(touch.path())) {
      changes.push_back({&touch, Change::Role::scratch, true});
    } else {
      local.push_back(&touch);
      paths.push_back(touch.path() + (kind == FileKind::folder ? "/" : ""));
    }
  }
  if (local.empty()) {
    return changes;
  }

  const std::vector<GitStanding> standings = subject.context.git.standing_of(paths);
  const Change::Role role_if_ignored = subject.rules.outputs ? Change::Role::scratch : Change::Role::output;
  for (std::size_t at = 0; at < local.size(); ++at) {
    changes.push_back(standings[at] == GitStanding::ignored
                          ? Change{local[at], role_if_ignored, true}
                          : judge_unignored(subject, *local[at], standings[at], ownership));
  }
  return changes;
}

}  // namespace assay
