// A job that reuses its earlier outputs by comparing times depends on the order of those times: make passes over a
// broken source that is older than its object, and fails after a `touch`.
//
// Such a job gives itself away by taking the status of a built file in a process that never opens it.

#include <algorithm>

#include "orchestrator/cache/look_up/time_order.hpp"
#include "orchestrator/cache/record/rules.hpp"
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
  return touch.access->only_looked_at && is_file && nearby_path(touch) != nullptr && !touch.in_declared_outputs &&
         !may_be_shared(touch.path()) && !has_part(touch.path(), ".git");
}

}  // namespace

TimeOrder find_time_order(const Subject& subject, Trace& trace, Ownership& ownership) {
  std::vector<Touch*> compared;
  std::vector<std::string> paths;
  for (Touch& touch : trace.touches()) {
    if (may_be_compared(touch)) {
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
