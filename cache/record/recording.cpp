#include "cache/record/recording.hpp"

#include <algorithm>

#include "cache/outputs/keep.hpp"
#include "cache/record/rules.hpp"
#include "cache/refused.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/sorted.hpp"

namespace assay {
namespace {

class Recording {
 public:
  Recording(const Subject& subject, const Outset& outset, Trace* trace)
      : subject_(subject), outset_(outset), trace_(trace), ownership_(subject), draft_(subject) {}

  NewEntry make(const Execution& execution, const StoredLog& log) {
    Entry& entry = fresh_.entry;
    entry = {.job = subject_.job.name,
             .key = outset_.key.description,
             .log = log,
             .duration = execution.result.duration,
             .problems = execution.result.problems};
    names_root_ = execution.log_names_root || outset_.key.names_root ||
                  std::ranges::any_of(outset_.key.inputs.files, &Seen::names_root);

    if (trace_ != nullptr) {
      discount_git_crawl(subject_, *trace_, log);
      changes_ = judge_changes(subject_, *trace_, ownership_);
    }
    confirm_declared_inputs();
    if (trace_ != nullptr) {
      names_root_ |= add_inputs(subject_, *trace_, outset_.key.inputs, draft_);
      add_listings(subject_, *trace_, changes_, draft_);
      entry.manifest.times = find_time_order(subject_, *trace_, ownership_);
    }

    add_outputs(log.blob ? log.blob->size : 0);
    if (trace_ != nullptr) {
      names_root_ |= add_earlier_states(subject_, *trace_, changes_, draft_);
    }

    entry.manifest.bound_root = names_root_ ? subject_.context.plan.root : "";
    entry.manifest.for_terminal = execution.log_is_for_terminal;
    draft_.finish(fresh_);
    fresh_.sections.push_back(encode(section_of(outset_.key.inputs.files)));
    return std::move(fresh_);
  }

 private:
  /// Statuses are compared as well as content, so that an edit counts even if it was undone.
  void confirm_declared_inputs() {
    const Scan& before = outset_.key.inputs;
    const Scan after = subject_.scan_inputs(before);

    pair_up(before.files, &Seen::path, after.files, &Seen::path, [&](const Seen* was, const Seen* is) {
      const std::string& path = (was != nullptr ? was : is)->path;
      const bool is_same = was != nullptr && is != nullptr && was->state == is->state && was->status == is->status;
      if (!is_same && !was_written_by_job(path)) {
        refuse_moved_input(shown_path(path));
      }
    });

    if (trace_ == nullptr) {
      confirm_landmarks(before);
    }
  }

  /// A declared path may lead through links, and an observed one never does.
  [[nodiscard]] bool was_written_by_job(const std::string& path) const {
    if (trace_ == nullptr) {
      return false;
    }

    const std::string folder = real_path(subject_.context.places.absolute(parent_path(path)));
    const Access* access = trace_->access_to(join_path(folder, file_name(path)));
    return access != nullptr && access->written;
  }

  /// Without observation, only a folder's own status shows that a file came and went.
  void confirm_landmarks(const Scan& before) const {
    for (const Landmark& landmark : before.landmarks) {
      const bool holds_only_inputs =
          subject_.rules.inputs.covers(join_path(landmark.path, "any name")) &&
          !subject_.rules.ignore.may_cover_below(landmark.path) &&
          !(subject_.rules.outputs && subject_.rules.outputs->may_cover_below(landmark.path));
      if (holds_only_inputs && !landmark.path.empty() && subject_.disk.status(landmark.path) != landmark.status) {
        refuse_moved_input(shown_path(landmark.path));
      }
    }
  }

  void add_outputs(std::uint64_t log_size) {
    Scan left = subject_.scan_outputs();
    std::vector<Seen*> outputs;
    for (Seen& file : left.files) {
      if (!add_if_bystander(file)) {
        outputs.push_back(&file);
      }
    }
    for (const Change& change : changes_) {
      if (change.role == Change::Role::output) {
        outputs.push_back(&change.touch->now);
      }
    }

    KeptOutputs kept = keep_outputs(subject_, outputs, log_size);
    fresh_.entry.outputs = std::move(kept.outputs);
    fresh_.entry.blobs = std::move(kept.blobs);
    names_root_ |= std::ranges::any_of(outputs, &Seen::names_root);

    if (!subject_.rules.outputs) {
      left.as_remembered = outputs.empty();
      for (const Seen* output : outputs) {
        left.files.push_back(*output);
      }
    }
    subject_.remember(Subject::Side::outputs, left);
  }

  /// A file of the user's that the job left alone is no output. It is an input, since the job may have gone by it.
  bool add_if_bystander(Seen& file) {
    const auto before = std::ranges::lower_bound(outset_.bystanders, file.path, {}, &Seen::path);
    if (before == outset_.bystanders.end() || before->path != file.path) {
      return false;
    }

    subject_.disk.read(file);
    if (file.state.kind == FileKind::link &&
        status_of(real_path(subject_.context.places.absolute(file.path))).kind == FileKind::folder) {
      throw Refused(Refusal::unstorable_output, "its outputs may lie behind the link {}; name their real place",
                    shown_path(file.path));
    }

    const bool is_repository = file_name(file.path) == ".git";
    if (file.state != before->state || (file.status != before->status && !is_repository)) {
      if (trace_ != nullptr && !was_written_by_job(file.path)) {
        refuse_moved_input(shown_path(file.path));
      }
      return false;
    }

    names_root_ |= file.names_root;
    fresh_.entry.manifest.bystanders.push_back(file.path);
    draft_.add(Fact{file.path, file.state}, file.stamp);
    return true;
  }

  const Subject& subject_;
  const Outset& outset_;
  Trace* trace_;

  Ownership ownership_;
  ManifestDraft draft_;
  std::vector<Change> changes_;
  NewEntry fresh_;
  bool names_root_ = false;
};

}  // namespace

NewEntry make_entry(const Subject& subject, const Outset& outset, const Execution& execution, const StoredLog& log,
                    Trace* trace) {
  return Recording(subject, outset, trace).make(execution, log);
}

}  // namespace assay
