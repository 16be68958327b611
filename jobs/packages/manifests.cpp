#include "jobs/packages/manifests.hpp"

#include <unistd.h>

#include <charconv>
#include <cstdlib>

#include "jobs/tool_patterns.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Zero if it is unknown.
unsigned major_version(std::string_view version) {
  unsigned major = 0;
  std::from_chars(version.begin(), version.end(), major);
  return major;
}

/// The value of `name = value` in the root's .npmrc. As for npm, a name alone is `true`.
std::string npmrc_setting(const std::string& root, std::string_view name) {
  const std::string path = join_path(root, ".npmrc");
  std::string text = status_of(path).exists() ? read_file(path) : "";

  // The last three are a byte-order mark's. No name or value that we ask for holds any of these.
  constexpr std::string_view padding = " \t\r\"'\xEF\xBB\xBF";
  std::erase_if(text, [&](char letter) { return padding.find(letter) != std::string_view::npos; });

  std::string value;
  for (std::string_view line : split(text, '\n')) {
    line = line.substr(0, line.find_first_of("#;"));
    if (line.substr(0, line.find('=')) == name) {
      value = line == name ? "true" : line.substr(name.size() + 1);
    }
  }
  return value;
}

/// By `packageManager: NAME@VERSION+HASH`, else by the files that each manager leaves.
NodePackageManager identify_manager(Manifests& manifests) {
  const auto has = [&](std::string_view name) { return status_of(join_path(manifests.root(), name)).exists(); };
  const std::vector<std::string_view> declared = split(manifests.in("")["packageManager"].typed(), '@');

  NodePackageManager manager;
  if (declared.size() >= 2) {
    manager.name = declared[0];
    manager.version = declared[1].substr(0, declared[1].find('+'));
  } else if (has("pnpm-workspace.yaml") || has("pnpm-lock.yaml")) {
    manager.name = "pnpm";
  } else if (has("yarn.lock") || has(".yarnrc.yml")) {
    manager.name = "yarn";
  }
  return manager;
}

/// They are on by default since pnpm 9.
bool pnpm_runs_hooks(Manifests& manifests, unsigned major) {
  std::string setting(manifests.file("pnpm-workspace.yaml")["enablePrePostScripts"].typed());
  if (setting.empty()) {
    setting = npmrc_setting(manifests.root(), "enable-pre-post-scripts");
  }
  return setting.empty() ? major == 0 || major >= 9 : setting == "true";
}

/// A link is followed only to JavaScript, since a version manager's shim goes by the name that it is called by. A
/// launcher's wrapper is the last choice, since it lies somewhere else each time.
std::string installed_program(const std::string& name) {
  const char* search_path = std::getenv("PATH");
  std::string wrapper = name;
  for (const std::string_view folder : split(search_path == nullptr ? "" : search_path, ':')) {
    const std::string path = join_path(folder, name);
    if (folder.starts_with('/') && ::access(path.c_str(), X_OK) == 0 && status_of(path).kind != FileKind::folder) {
      if (!programs_of_launch_folder(folder).empty()) {
        wrapper = path;
        continue;
      }
      const std::string real = real_path(path);
      return real.ends_with(".js") || real.ends_with(".cjs") || real.ends_with(".mjs")
                 ? real
                 : join_path(real_path(std::string(folder)), name);
    }
  }
  return wrapper;
}

NodePackageManager detect_manager(Manifests& manifests) {
  NodePackageManager manager = identify_manager(manifests);
  const unsigned major = major_version(manager.version);
  manager.program = installed_program(manager.name);
  manager.node = installed_program("node");

  if (manager.name == "npm") {
    manager.runs_hooks = npmrc_setting(manifests.root(), "ignore-scripts") != "true";
  } else if (manager.name == "pnpm") {
    manager.runs_hooks = pnpm_runs_hooks(manifests, major);
  } else if (manager.name == "yarn" && (major >= 2 || (major == 0 && manifests.file(".yarnrc.yml")))) {
    const std::string_view linker = manifests.file(".yarnrc.yml")["nodeLinker"].typed();
    manager.runs_hooks = false;
    manager.plug_and_play = linker.empty() || linker == "pnp";
  }
  return manager;
}

}  // namespace

Value Manifests::file(const std::string& path, Dialect dialect) {
  const auto [entry, is_new] = documents_.try_emplace(path);
  if (is_new && status_of(join_path(root_, path)).exists()) {
    entry->second = read_document(root_, path, dialect, *mistakes_);
  }
  return {entry->second, *mistakes_};
}

Value Manifests::in(const std::string& folder) {
  return file(join_path(folder, "package.json"));
}

const NodePackageManager& Manifests::manager() {
  if (!manager_) {
    manager_ = detect_manager(*this);
  }
  return *manager_;
}

}  // namespace assay
