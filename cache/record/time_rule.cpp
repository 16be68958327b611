// A job that reuses its earlier outputs by comparing times depends on the order of those times: make passes over a
// broken source that is older than its object, and fails after a `touch`.
//
// Such a job gives itself away by taking the status of a built file in a process that never opens it. Or,
// as cargo does, by reading its own notes of an earlier build and leaving a source unopened.

#include <algorithm>
#include <set>

#include "cache/look_up/time_order.hpp"
#include "cache/record/rules.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// From the root. Installed tools have no such path, and their times are no build's concern.
const std::string* nearby_path(const Touch& touch) {
  const std::string& path = touch.spellings.back();
  return path.starts_with('/') ? nullptr : &path;
}

bool may_be_compared(const Touch& touch) {
  const bool is_file = touch.access->before.kind == FileKind::file || touch.now.status.kind == FileKind::file;
  return is_file && nearby_path(touch) != nullptr && !touch.in_declared_outputs && !may_be_shared(touch.path()) &&
         !has_part(touch.path(), ".git");
}

/// The folders in which the job writes, less those that hold a file which it looked at and nobody opened. Absent if
/// there is no such file.
std::optional<std::set<std::string_view>> work_folders(Trace& trace) {
  std::set<std::string_view> folders;
  std::set<std::string_view> source_folders;

  for (const Touch& touch : trace.touches()) {
    const Access& access = *touch.access;
    if (access.written) {
      folders.insert(parent_path(touch.path()));
    } else if (access.only_looked_at && !access.opened && may_be_compared(touch)) {
      for (auto folder = parent_path(touch.path()); source_folders.insert(folder).second;) {
        folder = parent_path(folder);
      }
    }
  }

  std::erase_if(folders, [&](std::string_view folder) { return source_folders.contains(folder); });
  return source_folders.empty() ? std::nullopt : std::optional(std::move(folders));
}

bool may_be_own_note(const Touch& touch, const std::set<std::string_view>& folders, Ownership& ownership) {
  if (!touch.in_workspace || !touch.access->opened || touch.effect != Touch::Effect::none) {
    return false;
  }

  for (auto folder = parent_path(touch.path()); !folder.empty(); folder = parent_path(folder)) {
    if (folders.contains(folder)) {
      return true;
    }
  }
  return touch.now.is_read && ownership.was_left_by_job(touch.path(), touch.now.state);
}

}  // namespace

TimeOrder find_time_order(const Subject& subject, Trace& trace, Ownership& ownership) {
  std::vector<Touch*> compared;
  std::vector<std::string> paths;
  const auto folders = work_folders(trace);

  for (Touch& touch : trace.touches()) {
    if (may_be_compared(touch) &&
        (touch.access->only_looked_at || (folders && may_be_own_note(touch, *folders, ownership)))) {
      compared.push_back(&touch);
      paths.push_back(*nearby_path(touch));
    }
  }
  if (compared.size() < 2) {
    return {};
  }

  const std::vector<GitStanding> standings = subject.context.git.standing_of(paths);
  TimeOrder order;
  bool reuses_any = false;

  for (std::size_t at = 0; at < compared.size(); ++at) {
    Touch& touch = *compared[at];
    const auto was_built = [&] {
      if (!touch.in_workspace || standings[at] == GitStanding::tracked ||
          subject.context.neighbours.is_produced_by_another(subject.index, touch.path())) {
        return false;
      }
      return standings[at] == GitStanding::ignored ||
             (touch.now.is_read && ownership.was_left_by_job(touch.path(), touch.now.state));
    };

    const bool is_reused = touch.effect == Touch::Effect::none && was_built();
    reuses_any = reuses_any || is_reused;
    order.files.push_back({paths[at], is_reused || touch.effect == Touch::Effect::changed});
  }
  if (!reuses_any) {
    return {};
  }

  order.found = time_order_of(order.files, [&](std::size_t at) { return compared[at]->access->before; });
  order.left = time_order_of(order.files, [&](std::size_t at) { return compared[at]->now.status; });
  return order;
}

}  // namespace assay
