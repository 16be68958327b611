#include "sandbox/work_tree.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "sandbox/environment.hpp"
#include "sandbox/helper.hpp"
#include "support/diagnostics.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

Program git_command(const std::string& dir, Arguments arguments) {
  Environment env = caller_environment();
  std::erase_if(env, [](const auto& entry) { return entry.first.ends_with("_PATHSPECS"); });
  env.insert_or_assign("LC_ALL", "C");
  env.insert_or_assign("GIT_FLUSH", "1");
  env.insert_or_assign("GIT_OPTIONAL_LOCKS", "0");

  arguments.insert(arguments.begin(), {"git", "-c", "core.fsmonitor="});
  return {.argv = std::move(arguments), .dir = dir, .env = std::move(env)};
}

/// Files whose change voids something that we learned from git.
class GitSources {
 public:
  void add(std::string path) {
    const FileStatus status = status_of(path);
    trusted_ = trusted_ && !(status.exists() && status.is_fresh(wall_clock_ns()));
    files_.emplace_back(std::move(path), status);
  }

  [[nodiscard]] bool unchanged() const {
    const auto same = [](const auto& file) { return status_of(file.first) == file.second; };
    return trusted_ && !files_.empty() && std::ranges::all_of(files_, same);
  }

 private:
  std::vector<std::pair<std::string, FileStatus>> files_;
  bool trusted_ = true;
};

struct GitPlaces {
  std::string top;
  std::string index;
  std::string excludes;
};

bool has_git_above(std::string_view dir) {
  while (!status_of(join_path(dir, ".git")).exists()) {
    if (dir.size() <= 1) {
      return false;
    }
    dir = parent_path(dir);
  }
  return true;
}

/// Absent outside a repository, and without git.
std::optional<GitPlaces> find_git_places(const std::string& root) {
  if (!has_git_above(root)) {
    return std::nullopt;
  }
  const Program command =
      git_command(root, {"rev-parse", "--show-cdup", "--git-path", "index", "--git-path", "info/exclude"});
  if (!find_program("git", search_path_of(command.env.value_or(Environment())))) {
    return std::nullopt;
  }

  const ProgramResult result = run_program(command);
  if (result.code != 0 && result.err.find("not a git repository (or any") != std::string::npos) {
    return std::nullopt;
  }
  const std::string answer = "./" + result.out;
  const auto lines = split(answer, '\n');
  if (result.code != 0 || lines.size() != 3) {
    throw Error("git rev-parse failed: {}", printable(result.err));
  }
  return GitPlaces{normal_path(join_path(root, lines[0])), join_path(root, lines[1]), join_path(root, lines[2])};
}

/// A kept `git check-ignore`.
class IgnoreRules {
 public:
  IgnoreRules(const std::string& root, const GitPlaces& places) : root_(root) {
    sources_.add(places.excludes);
    for (std::string_view dir = root;; dir = parent_path(dir)) {
      sources_.add(join_path(dir, ".gitignore"));
      if (dir.size() <= places.top.size()) {
        break;
      }
    }
    git_.emplace(git_command(root, {"check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"}));
  }

  [[nodiscard]] bool current() const { return sources_.unchanged(); }

  std::vector<bool> ignored(const std::vector<std::string_view>& paths) {
    std::string questions;
    for (std::string_view path : paths) {
      // Git takes `dist/` for a nameless file in that folder, which `dist/*` matches. It needs no hint for a real one.
      if (path.ends_with('/') &&
          status_of(join_path(root_, path.substr(0, path.size() - 1))).kind == FileKind::folder) {
        path.remove_suffix(1);
      }
      questions.append("./").append(path).push_back('\0');
    }
    // Git keeps the rules of the last path's folders. This leaves it with only those in `sources_`.
    questions.append("./.gitignore").push_back('\0');

    // An answer is four fields: source, line, pattern and path.
    auto awaited = 4 * (std::ssize(paths) + 1);
    const std::string answers = git_->ask(questions, [&](std::string_view more) {
      awaited -= std::ranges::count(more, '\0');
      return awaited <= 0;
    });

    std::vector<bool> verdicts;
    for (std::size_t field = 0, at = 0; verdicts.size() < paths.size(); ++field, at = answers.find('\0', at) + 1) {
      if (field % 4 == 2) {
        verdicts.push_back(answers[at] != '\0' && answers[at] != '!');
      }
    }
    return verdicts;
  }

 private:
  std::string root_;
  GitSources sources_;
  std::optional<Helper> git_;
};

/// Git refuses a question about such a path, and its rules are not about the place where the link leads.
bool is_beyond_link(const std::string& root, std::string_view path, std::map<std::string_view, bool>& known) {
  const std::string_view folder = parent_path(path);
  if (folder.empty()) {
    return false;
  }
  if (!known.contains(folder)) {
    known[folder] = is_beyond_link(root, folder, known) || status_of(join_path(root, folder)).kind == FileKind::link;
  }
  return known[folder];
}

}  // namespace

struct WorkTree::State {
  std::string root;
  std::mutex mutex;
  std::optional<GitPlaces> places;
  std::optional<IgnoreRules> rules;

  GitSources index;
  std::string listing;
  std::vector<std::string_view> tracked;  ///< Sorted, and pointing into `listing`.
  std::map<std::string, WorkTree, std::less<>> submodules;

  void read_index() {
    GitSources source;
    source.add(places->index);
    ProgramResult result = run_program(git_command(root, {"ls-files", "-z", "--stage"}));
    if (result.code != 0) {
      throw Error("git ls-files failed: {}", printable(result.err));
    }

    index = std::move(source);
    listing = std::move(result.out);
    tracked = split(listing, '\0');
    submodules.clear();
    for (std::string_view& entry : tracked) {
      const bool is_submodule = entry.starts_with("160000");
      entry.remove_prefix(entry.find('\t') + 1);
      if (is_submodule && entry != "./") {
        submodules.try_emplace(std::string(entry), join_path(root, entry));
      }
    }
    std::ranges::sort(tracked);
  }

  /// Says whether git has anything to say.
  bool refresh() {
    if (!places) {
      places = find_git_places(root);
    }
    if (!places) {
      return false;
    }
    if (!index.unchanged()) {
      read_index();
    }
    if (!rules || !rules->current()) {
      rules.emplace(root, *places);
    }

    // A workspace that a repository above it ignores whole, such as a home folder's, is no part of that repository.
    return !tracked.empty() || places->top == root || !rules->ignored({"."}).front();
  }

  [[nodiscard]] bool is_tracked(std::string_view path) const {
    const auto found = std::ranges::lower_bound(tracked, path);
    const bool is_folder = path.empty() || path.ends_with('/');
    return is_within(".git", path) ||
           (found != tracked.end() && (is_folder ? found->starts_with(path) : *found == path));
  }

  std::optional<GitStanding> standing_in_submodule(std::string_view path) {
    for (std::string_view dir = parent_path(path); !submodules.empty() && !dir.empty(); dir = parent_path(dir)) {
      if (const auto found = submodules.find(dir); found != submodules.end()) {
        const std::string inner(path.substr(dir.size() + 1));
        const bool checked_out = status_of(join_path(join_path(root, dir), ".git")).exists();
        return checked_out && !inner.empty() ? found->second.standing_of({inner}).front() : GitStanding::tracked;
      }
    }
    return std::nullopt;
  }

  std::vector<GitStanding> standing_of(const std::vector<std::string>& paths) {
    std::vector<GitStanding> standings(paths.size(), GitStanding::untracked);
    if (paths.empty() || !refresh()) {
      return standings;
    }

    std::map<std::string_view, bool> linked;
    std::vector<std::string_view> open;
    std::vector<GitStanding*> answers;
    for (std::size_t at = 0; at < paths.size(); ++at) {
      const std::string& path = paths[at];
      if (!is_within("", path)) {
        continue;
      }
      if (is_tracked(path)) {
        standings[at] = GitStanding::tracked;
      } else if (const auto inner = standing_in_submodule(path)) {
        standings[at] = *inner;
      } else if (!path.empty() && !is_beyond_link(root, path, linked)) {
        open.emplace_back(path);
        answers.push_back(&standings[at]);
      }
    }

    for (std::size_t at = 0; const bool ignored : rules->ignored(open)) {
      *answers[at++] = ignored ? GitStanding::ignored : GitStanding::untracked;
    }
    return standings;
  }
};

WorkTree::WorkTree(std::string root) : state_(std::make_unique<State>()) {
  state_->root = std::move(root);
}

WorkTree::~WorkTree() = default;

std::vector<GitStanding> WorkTree::standing_of(const std::vector<std::string>& paths) {
  const std::scoped_lock lock(state_->mutex);
  try {
    return state_->standing_of(paths);
  } catch (const Error& error) {
    diagnose("every file counts as tracked: {}", error.what());
    state_->rules.reset();
    return std::vector(paths.size(), GitStanding::tracked);
  }
}

}  // namespace assay
