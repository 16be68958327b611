// The table of tools. Observation needs no knowledge of a tool to be safe, and a little to hit: a tool that has no row
// costs time, and never a result.
//
// Each column is a list of patterns with spaces between them, in which `*` matches any text within one name.
// In a pattern that starts at a folder, only the last name may hold one.
#pragma once

#include <span>
#include <string_view>

namespace assay {

struct Tool {
  std::string_view name;
  std::string_view source;  ///< Where the row's facts can be checked.

  /// State that validates itself, or only counts and logs. It is never an input or an output. A pattern starts at `~/`,
  /// at `/` or at a `$VARIABLE/`; any other is one or two names at any depth.
  std::string_view state{};

  /// Names that are no state even within some, since they vouch for outputs.
  std::string_view notes{};

  /// Names that hold installed packages. What lies there is an input, and no source of the workspace.
  std::string_view installed{};

  /// Installed files, by the end of their path, that count without the workspace's path and without each line that
  /// holds one of the `idle_lines`.
  std::string_view partial_files{};
  std::string_view idle_lines{};

  /// A program that lists every folder above the workspace, and then the only names that it looks for there.
  std::string_view upward_search{};

  /// Variables that it obeys. They reach every cached job, and count.
  std::string_view variables{};

  /// Variables that it sets for whatever it starts, Assay included. While the first is set, none says what the user
  /// wants.
  std::string_view launch_variables{};

  /// The name of a folder that it puts at the front of `PATH` only so that it is itself found again, and then the
  /// programs in it.
  std::string_view launch_folder{};
};

std::span<const Tool> known_tools();

}  // namespace assay
