// All that the rules go by: what a run touched, what is there now, and who made it. Plain values, with no disk behind.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "cache/rules/snapshot.hpp"
#include "sandbox/observation.hpp"
#include "sandbox/work_tree.hpp"

namespace assay {

enum class Zone : std::uint8_t {
  workspace,
  outside,
  temporary,
  exempt,  ///< Our own files, the kernel's, and tool state. Only programs count.
};

/// Who made what was at a path when the run began.
enum class Maker : std::uint8_t {
  nobody,     ///< It is given, or missing.
  job,        ///< An own file.
  shared,     ///< This job, but it is no own file.
  other_job,  ///< Known only for what the run changed or compared by its time.
};

struct Touch {
  enum class Effect : std::uint8_t {
    none,       ///< The job did not write it, or wrote it in vain.
    transient,  ///< The job made it and removed it again.
    changed,    ///< It is not the file that it was, although it may hold the same bytes.
  };

  Access access;  ///< Nothing is set for an own file that the run left alone.
  Zone zone = Zone::workspace;
  std::vector<std::string> portable_paths;  ///< Portable. Inside the workspace there is just one.
  std::string fixed_portable_path;          ///< The one that does not depend on how the job came there.
  Effect effect = Effect::none;
  bool kept_mode = false;  ///< It was overwritten in place.

  /// Its path is from the root, or else absolute. The content of a new file in the workspace is read only to keep it.
  FileSnapshot now;

  Maker maker = Maker::nobody;
  bool is_siblings_folder = false;  ///< Known for the folders that the run wrote in.
  bool was_blind = true;            ///< What earlier runs showed of a file that the job made.
  bool in_last_result = false;

  bool is_declared_output = false;                ///< For a folder, also above one.
  GitStanding standing = GitStanding::untracked;  ///< Known for what the run changed or compared by its time.

  [[nodiscard]] const std::string& path() const { return now.path; }

  [[nodiscard]] bool in_workspace() const { return zone == Zone::workspace; }

  [[nodiscard]] std::string shown() const { return shown_path(portable_paths.front()); }

  /// Absent if the job wrote it and its content was not seen in time.
  [[nodiscard]] std::optional<FileState> state_before() const;

  /// By content, not by how the file was opened.
  [[nodiscard]] bool holds_the_same() const;
};

struct Evidence {
  std::vector<Touch> touches;  ///< Sorted by absolute path.
  std::string job_dir;
  bool declares_outputs = false;
  bool may_use_network = false;
  unsigned umask = 022;

  [[nodiscard]] const Touch* find(std::string_view absolute_path) const;

  [[nodiscard]] const Touch* parent_of(const Touch& touch) const;

  /// "add `ignore: ["path"]` to its cache", with the path as the job would write it.
  [[nodiscard]] std::string advice_to_list(std::string_view list, const Touch& touch) const;
};

/// From the root, which is not among them.
std::unordered_set<std::string_view> folders_holding_changes(const Evidence& evidence);

}  // namespace assay
