#include "cache/record/declared_inputs.hpp"

#include "cache/rules/inputs.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/sorted.hpp"

namespace assay {
namespace {

/// A declared path may lead through links, and an observed one never does.
bool was_written_by_job(const JobScope& scope, const Evidence& evidence, const std::string& path) {
  const std::string real = join_path(real_path(scope.context.places.absolute(parent_path(path))), file_name(path));
  const Touch* touch = evidence.find(real);
  return touch != nullptr ? touch->access.written : scope.rules.observe && scope.zone_of(real) == Zone::exempt;
}

/// Without observation, only a folder's own status shows that a file came and went.
void confirm_folders(const JobScope& scope, const Scan& before) {
  const CacheRules& rules = scope.rules;
  for (const FolderStamp& folder : before.folders) {
    const bool holds_only_inputs = rules.inputs.covers(join_path(folder.path, "any name")) &&
                                   !rules.ignore.may_cover_below(folder.path) &&
                                   !(rules.outputs && rules.outputs->may_cover_below(folder.path));
    if (holds_only_inputs && !folder.path.empty() && scope.disk.status(folder.path) != folder.status) {
      refuse_moved_input(shown_path(folder.path));
    }
  }
}

}  // namespace

void confirm_declared_inputs(const JobScope& scope, const Scan& before, const Evidence& evidence) {
  const Scan after = scope.scan_inputs(before);
  pair_up(before.files, &FileSnapshot::path, after.files, &FileSnapshot::path,
          [&](const FileSnapshot* was, const FileSnapshot* is) {
            const std::string& path = (was != nullptr ? was : is)->path;
            const bool is_same =
                was != nullptr && is != nullptr && was->state == is->state && was->status == is->status;
            if (!is_same && !was_written_by_job(scope, evidence, path)) {
              refuse_moved_input(shown_path(path));
            }
          });

  if (!scope.rules.observe) {
    confirm_folders(scope, before);
  }
}

}  // namespace assay
