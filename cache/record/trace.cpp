#include "cache/record/trace.hpp"

#include <algorithm>

#include "cache/record/rules.hpp"
#include "cache/refused.hpp"
#include "support/parallel.hpp"
#include "support/paths.hpp"

namespace assay {

FileState Touch::state_before() const {
  const FileKind kind = access->before.kind;
  if ((kind == FileKind::file || kind == FileKind::link) && !access->content) {
    throw Refused(Refusal::unobserved, "it wrote {}, which could not be read beforehand; add it to cache.ignore",
                  shown());
  }
  return Disk::state_of(path(), access->before, access->content.value_or(Digest()));
}

void Touch::read(const Disk& disk, const Disk::Tap& tap) {
  if (now.is_read && !tap) {
    return;
  }

  disk.read(now, tap);
  const bool has_content = now.status.kind == FileKind::file || now.status.kind == FileKind::link;
  if (has_content && disk.status(path()) != now.status) {
    refuse_moved_input(shown());
  }
}

Trace::Trace(const Subject& subject, const Observation& observation)
    : subject_(subject), places_(subject.context.places), accesses_(observation.accesses) {
  touches_.reserve(accesses_.size());

  for (const Access& access : accesses_) {
    const Zone zone = places_.zone_of(access.path);
    const auto from_root = path_below(places_.root(), access.path);
    const Approach approach = from_root ? Approach() : approach_to(access);
    if (!counts(access, zone, approach)) {
      continue;
    }

    Touch& touch = touches_.emplace_back(Touch{.access = &access, .in_workspace = from_root.has_value()});
    touch.now.path = from_root.value_or(access.path);
    touch.in_declared_outputs = from_root && subject.is_declared_output(*from_root);
    touch.spellings = from_root ? std::vector{touch.now.path} : places_.spell(access.path, approach);
  }

  parallel_for(touches_.size(), 512, [this](std::size_t begin, std::size_t end) {
    for (Touch& touch : std::span(touches_).subspan(begin, end - begin)) {
      look_again(touch);
    }
  });
}

bool Trace::counts(const Access& access, Zone zone, Approach approach) const {
  if (subject_.ignores(access.path)) {
    return false;
  }
  if (zone != Zone::temporary && zone != Zone::exempt) {
    return true;
  }

  if (access.written || access.executed) {
    return !access.written;
  }

  const bool is_probe = approach.climbed || approach.searched;
  if (places_.is_beside_workspace(access.path)) {
    return is_probe || access.before.exists();
  }

  // A linked work tree keeps its repository wherever that was made.
  return zone == Zone::temporary && (is_probe || has_part(access.path, ".git"));
}

Approach Trace::approach_to(const Access& access) const {
  Approach approach{.climbed = access.climbed, .missing = !access.before.exists()};
  const std::string_view ancestor = places_.common_ancestor(access.path);
  const std::string_view rest = path_below(ancestor, access.path).value_or("");
  const std::string_view name = rest.substr(0, rest.find('/'));

  approach.searched = !name.empty();
  for (std::string_view folder = places_.root(); approach.searched && folder != ancestor;
       folder = parent_path(folder)) {
    approach.searched = access_to(join_path(folder, name)) != nullptr;
  }
  return approach;
}

const Access* Trace::access_to(std::string_view absolute_path) const {
  const auto found = std::ranges::lower_bound(accesses_, absolute_path, std::less(), &Access::path);
  return found != accesses_.end() && found->path == absolute_path ? &*found : nullptr;
}

void Trace::look_again(Touch& touch) const {
  const Access& access = *touch.access;
  const FileStatus& before = access.before;

  // Most paths outside are a search for a program. What the job saw there is the whole fact, so it need not be taken
  // again.
  const bool has_no_content = before.kind == FileKind::missing || (before.kind == FileKind::folder && !access.listing);
  if (has_no_content && !touch.in_workspace && !access.written) {
    touch.now.status = before;
    return;
  }

  const FileStatus& now = touch.now.status = subject_.disk.status(touch.path());
  if (!access.written) {
    return;
  }

  bool same = now == before;
  if (before.kind == FileKind::folder || before.kind == FileKind::other) {
    same = now.kind == before.kind && now.mode == before.mode;
  } else if (same && access.content) {
    subject_.disk.read(touch.now);  // A write may have shared its timestamps with the one before.
    same = touch.now.state.content == *access.content;
  }

  if (!same) {
    touch.effect = Touch::Effect::changed;
  } else if (!before.exists()) {
    touch.effect = Touch::Effect::transient;
  }
}

Footprint Trace::footprint() const {
  Footprint footprint;
  for (const Touch& touch : touches_) {
    // No two jobs may declare the same outputs, and git keeps its own files in order.
    if (!touch.in_workspace || touch.in_declared_outputs || has_part(touch.path(), ".git")) {
      continue;
    }

    if (touch.effect == Touch::Effect::none) {
      if (touch.access->before.kind != FileKind::folder && !subject_.is_above_declared_outputs(touch.path())) {
        footprint.reads.push_back(touch.path());
      }
    } else if (touch.now.status.kind == FileKind::folder) {
      footprint.made_folders.push_back(touch.path());
    } else if (touch.access->before.kind != FileKind::folder) {
      footprint.written_files.push_back(touch.path());
    }
  }
  return footprint;
}

}  // namespace assay
