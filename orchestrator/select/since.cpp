#include "orchestrator/select/since.hpp"

#include <filesystem>
#include <unordered_set>

#include "orchestrator/select/narrowing.hpp"
#include "sandbox/git/git.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Asks git about the repository around a workspace, whose root may lie below the repository's top.
class ChangeFinder {
 public:
  explicit ChangeFinder(const std::string& root) : git_(root), prefix_(answer({"rev-parse", "--show-prefix"})) {
    if (!prefix_.empty() && git_.attempt({"check-ignore", "--quiet", "."}).code == 0) {
      throw UsageError("--since cannot tell what changed: git ignores the whole workspace");
    }
  }

  /// Empty if there is none.
  [[nodiscard]] std::string merge_base(const std::string& ref) const {
    const ProgramResult commit =
        git_.attempt({"rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{commit}"});
    if (commit.code != 0) {
      throw UsageError("--since: `{}` names no commit here; in CI, fetch it first", printable(ref));
    }

    const ProgramResult base = git_.attempt({"merge-base", first_line(commit.out), "HEAD"});
    return base.code == 0 ? first_line(base.out) : "";
  }

  Changes changes_since(const std::string& base) {
    const std::string folders = answer({"ls-tree", "-r", "-d", "-z", "--name-only", "--full-tree", base});
    for (const std::string_view folder : split(folders, '\0')) {
      earlier_folders_.emplace(folder);
    }

    add_differences(base);
    add_hidden_edits();
    const std::string untracked = answer({"ls-files", "-z", "--others", "--exclude-standard", "--full-name", ":/"});
    for (const std::string_view path : split(untracked, '\0')) {
      add_entry(normal_path(path));
    }
    return std::move(changes_);
  }

 private:
  [[nodiscard]] std::string answer(const Arguments& arguments) const {
    try {
      return git_.run(arguments);
    } catch (const Error& error) {
      throw UsageError("--since cannot tell what changed: {}", error.what());
    }
  }

  [[nodiscard]] std::string from_root(std::string_view path) const {
    return prefix_.empty() ? std::string(path)
                           : normal_path(std::filesystem::path(path).lexically_relative(prefix_).native());
  }

  /// Each is ":OLD_MODE NEW_MODE OLD_ID NEW_ID LETTER" and a path. A rename is a deletion and an addition.
  void add_differences(const std::string& base) {
    const std::string raw = answer(
        {"diff", "--raw", "-z", "--no-renames", "--no-relative", "--no-color", "--ignore-submodules=none", base, "--"});
    const std::vector<std::string_view> fields = split(raw, '\0');

    for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
      const std::vector<std::string_view> facts = split(fields[at].substr(1), ' ');
      const auto is_tree = [](std::string_view mode) { return mode == "120000" || mode == "160000"; };

      if (is_tree(facts.at(0)) || is_tree(facts.at(1))) {
        changes_.add_tree(from_root(fields[at + 1]));
      }
      if (facts.back() == "M") {
        changes_.add_edit(from_root(fields[at + 1]));
      } else {
        add_entry(fields[at + 1]);
      }
    }
  }

  /// Git does not look at a file that is marked `skip-worktree` (S) or `assume-unchanged` (a small letter). Each entry
  /// is "LETTER MODE ID STAGE", a tab and a path.
  void add_hidden_edits() {
    const std::string listing = answer({"ls-files", "-z", "-v", "--stage", "--full-name", ":/"});
    for (const std::string_view entry : split(listing, '\0')) {
      const bool is_sparse = entry.front() == 'S' || entry.front() == 's';
      if (!is_sparse && (entry.front() < 'a' || entry.front() > 'z')) {
        continue;
      }

      const std::string_view path = entry.substr(entry.find('\t') + 1);
      const FileKind kind = status_of(join_path(git_.folder(), from_root(path))).kind;
      if (kind == FileKind::missing ? !is_sparse : kind != FileKind::file) {
        add_entry(path);
      } else if (kind == FileKind::file && answer({"hash-object", "--", from_root(path)}) != split(entry, ' ').at(2)) {
        changes_.add_edit(from_root(path));
      }
    }
  }

  /// Git names files alone, but the folders that came or went with them were probed and listed too.
  void add_entry(std::string_view path) {
    const std::string entry = from_root(path);
    changes_.add_entry(entry);
    if (const FileKind kind = status_of(join_path(git_.folder(), entry)).kind;
        kind == FileKind::link || kind == FileKind::folder) {
      changes_.add_tree(entry);
    }

    for (std::string_view above = parent_path(path); !above.empty(); above = parent_path(above)) {
      const std::string folder = from_root(above);
      if (earlier_folders_.contains(std::string(above)) && status_of(join_path(git_.folder(), folder)).exists()) {
        break;
      }
      changes_.add_entry(folder);
    }
  }

  Git git_;
  std::string prefix_;  ///< The root, from the repository's top.
  std::unordered_set<std::string> earlier_folders_;
  Changes changes_;
};

}  // namespace

std::optional<std::string> keep_affected_since(Plan& plan, const Workspace& workspace, const std::string& ref,
                                               const JobRecords& records) {
  ChangeFinder finder(workspace.root);
  const std::string base = finder.merge_base(ref);
  if (base.empty()) {
    return fmt::format("`{}` and HEAD have no merge base, so every job runs; a shallow clone needs more history",
                       printable(ref));
  }

  Changes changes = finder.changes_since(base);
  changes.find_unowned(workspace);
  narrow_plan(plan, affected_jobs(plan, workspace.packages, changes, records));
  return std::nullopt;
}

}  // namespace assay
