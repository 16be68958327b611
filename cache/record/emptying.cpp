#include "cache/record/emptying.hpp"

#include "cache/look_up/conditions.hpp"
#include "cache/look_up/section_check.hpp"
#include "cache/outputs/restore.hpp"
#include "cache/rules/replacing.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// A file that the job reads and somebody has edited, or a folder that it asks for and that holds another's file.
bool has_surviving_notes(const JobScope& scope, const Footprint& footprint) {
  const auto is_edited_note = [](const MadeFile& file) { return !file.traits.blind && file.status.exists(); };
  const auto is_lasting_folder = [&](const MadeFile& folder) {
    if (folder.traits.blind || folder.state.kind != FileKind::folder) {
      return false;
    }
    const auto entries =
        scope.entries_that_count(scope.context.places.absolute(folder.path), scope.disk.list(folder.path));
    return std::ranges::any_of(entries, [&](const FolderEntry& entry) {
      return footprint.own(join_path(folder.path, entry.name)) == nullptr;
    });
  };
  const auto is_shared_note = [](const MadeFile& file) {
    return !file.traits.blind && file.traits.owner != Owner::job;
  };

  return std::ranges::any_of(footprint.lost, is_edited_note) || std::ranges::any_of(footprint.files, is_shared_note) ||
         std::ranges::any_of(footprint.files, is_lasting_folder);
}

bool may_delete_all(const JobScope& scope, const Footprint& footprint) {
  std::vector<std::string> paths;
  for (const MadeFile& file : footprint.files) {
    if (file.is_own_content()) {
      paths.push_back(file.path);
    }
  }

  const std::vector<GitStanding> standings = scope.context.git.standing_of(paths);
  for (std::size_t at = 0; at < paths.size(); ++at) {
    if (!may_delete({.standing = standings[at],
                     .is_declared_output = scope.is_declared_output(paths[at]),
                     .made_by_job = Owner::job})) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool lies_mostly_in_outputs(const JobScope& scope, const std::vector<MadeFile>& files) {
  const auto declared = std::ranges::count_if(
      files, [&](const MadeFile& file) { return file.is_own_content() && scope.is_declared_output(file.path); });
  return declared > 0 && 2 * declared >= std::ranges::count_if(files, &MadeFile::is_own_content);
}

bool was_partly_cleaned(const Footprint& footprint) {
  return std::ranges::any_of(footprint.lost, [&](const MadeFile& file) {
    const std::string_view above = parent_path(file.path);
    return file.state.kind == FileKind::folder && !file.status.exists() && footprint.own(above) == nullptr;
  });
}

bool was_built_with_other_tools(const JobScope& scope, const Footprint& footprint,
                                const std::optional<Entry>& earlier) {
  const auto is_read_again = [](const MadeFile& file) { return file.is_own_content() && !file.traits.blind; };
  if (!footprint.may_empty || std::ranges::none_of(footprint.files, is_read_again)) {
    return false;
  }

  const Places& places = scope.context.places;
  const auto is_tool = [&](const Fact& fact) {
    const bool is_installed = is_in_workspace(fact.path)
                                  ? is_installed_file(fact.path) && footprint.own(fact.path) == nullptr
                                  : places.is_installed(places.absolute(fact.path));
    return has_content(fact.state.kind) && !fact.left && is_installed && !fact.path.starts_with("/etc/");
  };

  const std::vector<Output> no_outputs;
  for (const auto& [id, section] :
       sections_of_basis(scope.context.store, footprint.basis, earlier).value_or(NamedSections())) {
    const SectionVerdict verdict = check_section({scope, footprint, no_outputs}, id, section);
    for (std::size_t at = 0; at < section.facts.size(); ++at) {
      if (!verdict.items[at].holds && is_tool(section.facts[at])) {
        return true;
      }
    }
  }
  return !check_searches(scope, conditions_of(footprint.basis, earlier).searches).empty();
}

void empty_if_safe(const JobScope& scope, Footprint& footprint) {
  if (!footprint.may_empty || footprint.files.empty() || has_surviving_notes(scope, footprint) ||
      !may_delete_all(scope, footprint)) {
    return;
  }

  // Other jobs' outputs may be about to go into a folder above the declared ones.
  std::vector<MadeFile> own;
  std::ranges::copy_if(footprint.files, std::back_inserter(own), [&](const MadeFile& file) {
    return file.traits.owner == Owner::job && (file.is_own_content() || scope.is_declared_output(file.path) ||
                                               !scope.is_above_declared_outputs(file.path));
  });
  remove_files(scope.disk, own);

  std::erase_if(footprint.files, [&](const MadeFile& file) {
    return file.is_own_content() || (file.traits.owner == Owner::job && !scope.disk.status(file.path).exists());
  });
  footprint.lost.clear();
}

}  // namespace assay
