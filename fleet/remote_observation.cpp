#include "fleet/remote_observation.hpp"

#include <algorithm>

#include "support/parallel.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

constexpr std::size_t accesses_per_thread = 128;

/// A guess at what the cache will count. It saves work and chooses words, and no hit rests on it.
class Relevance {
 public:
  explicit Relevance(const StepOrder& order)
      : dir_(order.dir), environment_(order.environment()), places_(order.root, {}, environment_) {
    for (const std::string& glob : order.ignore) {
      ignore_.add(Glob(glob, order.dir));
    }
  }

  [[nodiscard]] bool may_count(const Access& access) const {
    const bool is_exempt =
        places_.zone_of(access.path) == Zone::exempt || !places_.tool_state_holding(access.path).empty();
    return !places_.is_excluded(ignore_, dir_, access.path) && (!is_exempt || is_installed_program(access));
  }

  [[nodiscard]] bool surely_counts(const Access& access) const {
    const bool is_litter = places_.zone_of(access.path) == Zone::temporary && access.written;
    return may_count(access) && !is_litter && !places_.is_way_to_tool_state(access.path);
  }

 private:
  static bool is_installed_program(const Access& access) { return access.executed && !access.written; }

  std::string dir_;
  Environment environment_;
  Places places_;
  GlobSet ignore_;
};

bool has_content(const FileStatus& status) {
  return status.kind == FileKind::file || status.kind == FileKind::link;
}

void for_each_access(Observation& observation, const std::function<void(Access&)>& visit) {
  parallel_for(observation.accesses.size(), accesses_per_thread, [&](std::size_t begin, std::size_t end) {
    std::ranges::for_each(std::span(observation.accesses).subspan(begin, end - begin), visit);
  });
}

/// The cache stores nothing that rests on such an access.
void mark_unstable(Access& access) {
  access.unstable = true;
  access.consulted = true;
}

bool is_as_before(const Access& access, bool in_workspace, const ContentOf& content_of) {
  FileStatus now = status_of(access.path);
  if (!has_content(access.before)) {
    return now.kind == access.before.kind && now.mode == access.before.mode;
  }

  const bool has_same_content = !access.content || access.content == content_of(access.path, now);
  if (in_workspace) {
    now.changed_ns = access.before.changed_ns;  // A hard link moves it, and nobody else writes to a replica.
  }
  return now == access.before && has_same_content;
}

bool is_the_same_here(const Access& access, const FileStatus& here, bool in_workspace, const ContentOf& content_of) {
  const FileStatus& there = access.before;
  const bool mode_counts = there.kind == FileKind::file || (there.kind == FileKind::folder && in_workspace);
  const bool time_counts = there.kind == FileKind::file && in_workspace && access.only_looked_at;

  if (here.kind != there.kind || (mode_counts && here.mode != there.mode) ||
      (time_counts && here.modified_ns != there.modified_ns)) {
    return false;
  }
  return !has_content(there) || (access.content && access.content == content_of(access.path, here));
}

}  // namespace

void add_digests(Observation& observation, const StepOrder& order, const ContentOf& content_of) {
  const Relevance relevance(order);

  for_each_access(observation, [&](Access& access) {
    const bool in_workspace = is_within(order.root, access.path);
    if (access.written && in_workspace) {
      return;  // Its change travels, and what it held was noted before the job wrote.
    }

    // The content is read first, so that the status vouches for it.
    if (!access.content && !access.written && has_content(access.before) && relevance.may_count(access)) {
      access.content = content_of(access.path, status_of(access.path));
    }
    if (!is_as_before(access, in_workspace, content_of)) {
      mark_unstable(access);
    }
  });
}

void localise_observation(Observation& observation, const StepOrder& order, const std::string& node,
                          const ContentOf& content_of) {
  for_each_access(observation, [&](Access& access) {
    const FileStatus here = status_of(access.path);
    const bool in_workspace = is_within(order.root, access.path) && access.path != order.root;

    // Another job may have made the folder meanwhile. The cache has a rule for that.
    const bool made_folder = in_workspace && access.written && !access.before.exists() && here.kind == FileKind::folder;
    if (is_the_same_here(access, here, in_workspace, content_of)) {
      access.before = here;
    } else if (!made_folder) {
      mark_unstable(access);
    }
  });

  const Relevance relevance(order);
  for (const Access& access : observation.accesses) {
    const auto from_root = path_below(order.root, access.path);
    if (!access.unstable || !(from_root ? access.written : relevance.surely_counts(access))) {
      continue;
    }

    if (from_root) {
      note_gap(observation, fmt::format("{} changed here while it ran on {}", *from_root, node));
    } else if (access.written) {
      note_gap(observation, fmt::format("it changed {} on {}, outside the workspace", access.path, node));
    } else {
      note_gap(observation, fmt::format("{} is not the same on {} as it is here", access.path, node));
    }
  }
}

void note_gap(Observation& observation, std::string gap) {
  if (observation.coverage == Observation::Coverage::complete) {
    observation.coverage = Observation::Coverage::incomplete;
    observation.gap = std::move(gap);
  }
}

}  // namespace assay
