// The part of a restore that only looks.

#include <set>

#include "cache/outputs/restore.hpp"
#include "cache/rules/replacing.hpp"
#include "support/paths.hpp"
#include "support/sorted.hpp"

namespace assay {
namespace {

class RestorePlanner {
 public:
  RestorePlanner(const JobScope& scope, const Footprint& footprint, const Entry& entry)
      : scope_(scope), footprint_(footprint), outputs_(entry.outputs), traits_(entry.details->traits) {}

  RestorePlan plan() {
    look_at_outputs();
    pair_up(footprint_.files, &MadeFile::path, outputs_, &Output::path,
            [this](const MadeFile* made, const Output* wanted) {
              if (wanted != nullptr) {
                compare(made, static_cast<std::size_t>(wanted - outputs_.data()));
              } else if (made->traits.owner == Owner::job) {
                plan_.removals.push_back(*made);
              }
            });
    check_removals();
    return std::move(plan_);
  }

 private:
  void look_at_outputs() {
    plan_.present.resize(outputs_.size());
    for (std::size_t at = 0; at < outputs_.size(); ++at) {
      const std::string& path = outputs_[at].path;
      const MadeFile* made = find_by_path(footprint_.files, path);
      plan_.present[at] = made != nullptr ? made->snapshot() : FileSnapshot{.path = path};
    }

    // Below what is no folder nothing is there, whatever a link may lead to.
    std::set<std::string_view> no_folders;
    std::vector<FileSnapshot*> unread;
    for (FileSnapshot& file : plan_.present) {
      if (!file.is_read && !no_folders.contains(parent_path(file.path))) {
        file.status = scope_.disk.status(file.path);
        unread.push_back(&file);
      }
      if (file.status.kind != FileKind::folder &&
          outputs_[&file - plan_.present.data()].state.kind == FileKind::folder) {
        no_folders.insert(file.path);
      }
    }
    parallel_for(unread.size(), 128, [&](std::size_t begin, std::size_t end) {
      for (FileSnapshot* file : std::span(unread).subspan(begin, end - begin)) {
        scope_.disk.read(*file);
      }
    });
  }

  void compare(const MadeFile* made, std::size_t at) {
    const FileSnapshot& present = plan_.present[at];
    const FileState& wanted = outputs_[at].state;
    const bool are_folders = present.state.kind == FileKind::folder && wanted.kind == FileKind::folder;
    const bool is_any_folder_right = traits_[at].owner == Owner::user && traits_[at].blind;
    if (present.state == wanted || (are_folders && is_any_folder_right)) {
      return;
    }

    plan_.writes.push_back(at);
    if (present.status.exists() && !are_folders) {
      plan_.removals.push_back({present, made != nullptr ? made->traits : traits_[at]});
    }
  }

  /// A job that asked whether a folder was there may not have written into one that is.
  [[nodiscard]] OutputTraits traits_with_folders(const Output& output) const {
    OutputTraits traits = traits_[&output - outputs_.data()];
    for (const Output* above = &output; above != nullptr && traits.owner == Owner::job;
         above = find_by_path(outputs_, parent_path(above->path))) {
      traits.blind = traits.blind && traits_[above - outputs_.data()].blind;
    }
    return traits;
  }

  void check_removals() {
    std::vector<std::string> paths;
    paths.reserve(plan_.removals.size());
    for (const MadeFile& file : plan_.removals) {
      paths.push_back(file.path);
    }
    const std::vector<GitStanding> standings =
        paths.empty() ? std::vector<GitStanding>() : scope_.context.git.standing_of(paths);

    for (std::size_t at = 0; at < paths.size(); ++at) {
      if (!may_remove(plan_.removals[at], standings[at])) {
        plan_.obstacles.push_back(
            fmt::format("{} is among its outputs, and is not Assay's to replace; delete it if it is not yours",
                        shown_path(paths[at])));
      }
    }

    // A folder that holds something else stays, so removing it again and again would change nothing.
    std::set<std::string_view> emptied;
    for (const std::string& path : paths) {
      emptied.insert(parent_path(path));
    }
    std::erase_if(plan_.removals, [&](const MadeFile& file) {
      return file.state.kind == FileKind::folder && !emptied.contains(file.path) &&
             !scope_.disk.list(file.path).empty();
    });
  }

  [[nodiscard]] bool may_remove(const MadeFile& file, GitStanding standing) const {
    const MadeFile* made = find_by_path(footprint_.files, file.path);
    if (!has_content(file.state.kind)) {
      return made != nullptr;
    }

    Occupant occupant{
        .kind = file.state.kind, .standing = standing, .is_declared_output = scope_.is_declared_output(file.path)};
    if (made != nullptr) {
      occupant.made_by_job = made->traits.owner;
    } else {
      occupant.made_by_other_job = scope_.context.makers.is_made_by_another(scope_.index, file.path, file.state);
    }

    const Output* wanted = find_by_path(outputs_, file.path);
    return wanted == nullptr ? may_delete(occupant)
                             : may_replace(occupant, wanted->state.kind, traits_with_folders(*wanted));
  }

  const JobScope& scope_;
  const Footprint& footprint_;
  const std::vector<Output>& outputs_;
  const std::vector<OutputTraits>& traits_;
  RestorePlan plan_;
};

}  // namespace

RestorePlan plan_restore(const JobScope& scope, const Footprint& footprint, const Entry& entry) {
  return RestorePlanner(scope, footprint, entry).plan();
}

void simulate(DryRunOverlay& overlay, const Entry& entry, const RestorePlan& plan) {
  for (const MadeFile& file : plan.removals) {
    overlay[file.path] = {};
  }
  for (const std::size_t at : plan.writes) {
    overlay[entry.outputs[at].path] = entry.outputs[at].state;
  }
}

}  // namespace assay
