#include "cache/rules/time_order.hpp"

#include <algorithm>
#include <set>

#include "jobs/tool_patterns.hpp"
#include "support/encoding.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// Installed tools have no path from the root, and their times are no build's concern.
bool may_be_compared(const Touch& touch) {
  const bool is_file = touch.access.before.kind == FileKind::file || touch.now.status.kind == FileKind::file;
  return is_file && !touch.portable_paths.back().starts_with('/') && !has_part(touch.path(), "node_modules") &&
         !has_part(touch.path(), ".git");
}

/// The folders in which the job writes, less those that hold a file which it looked at and nobody opened. Absent if
/// there is no such file.
std::optional<std::set<std::string_view>> work_folders(const Evidence& evidence) {
  std::set<std::string_view> folders;
  std::set<std::string_view> source_folders;

  for (const Touch& touch : evidence.touches) {
    const Access& access = touch.access;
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

bool may_be_note(const Touch& touch, const std::set<std::string_view>& folders) {
  if (!touch.in_workspace() || !touch.access.opened || touch.effect != Touch::Effect::none) {
    return false;
  }

  for (auto folder = parent_path(touch.path()); !folder.empty(); folder = parent_path(folder)) {
    if (folders.contains(folder)) {
      return true;
    }
  }
  return touch.maker == Maker::job || touch.maker == Maker::shared;
}

bool is_reused(const Touch& touch, bool is_exact) {
  const bool is_built =
      touch.standing == GitStanding::ignored || (touch.is_declared_output && touch.standing != GitStanding::tracked);
  return touch.effect == Touch::Effect::none && touch.in_workspace() &&
         (touch.maker == Maker::shared || (touch.maker == Maker::job && is_exact) ||
          (touch.maker == Maker::nobody && is_built && !is_installed_file(touch.path())));
}

/// An ignored file that no job made may be installed, or left by a build from before Assay. It stood in for some work
/// only if a source went unopened, and if the job writes beside it or nowhere.
class GivenBuild {
 public:
  GivenBuild(const Evidence& evidence, const std::vector<std::size_t>& compared) {
    for (const std::size_t at : compared) {
      const Touch& touch = evidence.touches[at];
      skipped_any_ = skipped_any_ || (!touch.access.opened && touch.effect == Touch::Effect::none);
    }
    for (const Touch& touch : evidence.touches) {
      if (touch.in_workspace() && touch.effect == Touch::Effect::changed && touch.now.status.kind == FileKind::file) {
        written_in_.insert(top_folder_of(touch.path()));
      }
    }
  }

  [[nodiscard]] bool holds(const Touch& touch) const {
    return skipped_any_ && (written_in_.empty() || written_in_.contains(top_folder_of(touch.path())));
  }

 private:
  static std::string_view top_folder_of(std::string_view path) { return path.substr(0, path.find('/') + 1); }

  bool skipped_any_ = false;
  std::set<std::string_view> written_in_;
};

}  // namespace

Digest time_order_of(const std::vector<TimedFile>& files, const std::function<FileStatus(std::size_t)>& status_at) {
  std::vector<FileStatus> statuses;
  std::vector<std::int64_t> derived_times;
  for (std::size_t at = 0; at < files.size(); ++at) {
    statuses.push_back(status_at(at));
    if (files[at].derived && statuses.back().exists()) {
      derived_times.push_back(statuses.back().modified_ns);
    }
  }
  std::ranges::sort(derived_times);

  // For each file, how many derived ones are strictly older, and how many are no newer.
  Encoder order;
  for (const FileStatus& status : statuses) {
    const auto equals = std::ranges::equal_range(derived_times, status.modified_ns);
    order(status.exists());
    if (status.exists()) {
      order(equals.begin() - derived_times.begin(), equals.end() - derived_times.begin());
    }
  }
  return sha256(order.take());
}

std::vector<std::size_t> compared_by_time(const Evidence& evidence) {
  std::vector<std::size_t> compared;
  const auto folders = work_folders(evidence);
  for (std::size_t at = 0; at < evidence.touches.size(); ++at) {
    const Touch& touch = evidence.touches[at];
    if ((touch.access.only_looked_at || (folders && may_be_note(touch, *folders))) && may_be_compared(touch)) {
      compared.push_back(at);
    }
  }
  return compared.size() < 2 ? std::vector<std::size_t>() : compared;
}

TimeOrder find_time_order(const Evidence& evidence, bool is_exact) {
  const std::vector<std::size_t> compared = compared_by_time(evidence);
  const auto touch_at = [&](std::size_t at) -> const Touch& { return evidence.touches[compared[at]]; };

  const GivenBuild given(evidence, compared);
  const auto counts = [&](std::size_t at) {
    const Touch& touch = evidence.touches[at];
    return is_reused(touch, is_exact) && (touch.maker != Maker::nobody || given.holds(touch));
  };
  if (std::ranges::none_of(compared, counts)) {
    return {};
  }

  TimeOrder order;
  for (std::size_t at = 0; at < compared.size(); ++at) {
    const Touch& touch = touch_at(at);
    order.files.push_back(
        {touch.portable_paths.back(), is_reused(touch, is_exact) || touch.effect == Touch::Effect::changed});
  }
  order.found = time_order_of(order.files, [&](std::size_t at) { return touch_at(at).access.before; });
  order.left = time_order_of(order.files, [&](std::size_t at) { return touch_at(at).now.status; });
  return order;
}

}  // namespace assay
