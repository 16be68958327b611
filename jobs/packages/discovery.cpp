#include "jobs/packages/discovery.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "jobs/syntax/sections.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

using PackagePositions = std::unordered_map<std::string_view, std::size_t>;

/// As in npm, a wildcard finds no installed or hidden folder. A link may be a package, but is not searched.
void collect_folders(const std::string& root, const Glob& glob, const std::string& folder,
                     std::set<std::string>& found) {
  if (glob.matches(folder)) {
    found.insert(folder);
  }
  if (!glob.may_match_below(folder)) {
    return;
  }

  walk_tree(join_path(root, folder), [&](const std::string& absolute, FileKind kind) {
    const std::string_view path = std::string_view(absolute).substr(root == "/" ? 1 : root.size() + 1);
    const std::string_view name = file_name(path);
    if (name.starts_with('.') || name == "node_modules" || (kind != FileKind::folder && kind != FileKind::link)) {
      return false;
    }

    if (glob.matches(path) && (kind == FileKind::folder || status_of(absolute + "/.").exists())) {
      found.emplace(path);
    }
    return glob.may_match_below(path);
  });
}

std::set<std::string> matching_folders(const std::string& root, const Value& list) {
  const GlobSet globs = read_globs(list, "");
  std::set<std::string> found;

  for (const Glob& glob : globs.globs()) {
    for (const std::string& base : glob.excludes() ? std::vector<std::string>() : glob.bases()) {
      if (!is_within("", base)) {
        list.reject(fmt::format("the packages {} lie outside the workspace", in_ticks(glob.text())),
                    "put the configuration in a folder above them all");
      } else if (status_of(join_path(root, base) + "/.").kind == FileKind::folder) {
        collect_folders(root, glob, base, found);
      }
    }
  }

  std::erase_if(found, [&](const std::string& folder) {
    const auto excludes = [&](const Glob& glob) { return glob.excludes() && glob.matches(folder); };
    return folder.empty() || std::ranges::any_of(globs.globs(), excludes);
  });
  return found;
}

/// By package.json, else by the folder's name, else, if that is taken, by its whole path.
void name_packages(std::vector<Package>& packages, Manifests& manifests, const Value& list) {
  std::unordered_map<std::string, std::size_t> uses;
  for (Package& package : packages) {
    const std::string_view declared = manifests.in(package.dir)["name"].typed();
    package.name = declared.empty() ? file_name(package.dir) : declared;
    ++uses[package.name];
  }

  std::unordered_map<std::string, std::string_view> folders;
  for (Package& package : packages) {
    const Value declared = manifests.in(package.dir)["name"];
    if (declared.typed().empty() && uses[package.name] > 1) {
      package.name = package.dir;
    }

    const Value& blamed = declared ? declared : list;
    if (const auto [first, is_new] = folders.emplace(package.name, package.dir); !is_new) {
      blamed.reject(fmt::format("two packages are named {}", in_ticks(package.name)),
                    fmt::format("the other is in {}", first->second));
    } else if (package.name.find_first_of("#*") != std::string::npos || printable(package.name) != package.name) {
      blamed.reject(fmt::format("{} cannot name a package", in_ticks(package.name)),
                    "a name holds no `#`, `*` or control character");
    }
  }
}

/// The package that `"name": "specifier"` refers to, if it is one of the workspace.
std::optional<std::size_t> resolve_dependency(const Value& dependency, const Package& from,
                                              const PackagePositions& by_name, const PackagePositions& by_folder) {
  const auto look_up = [](const PackagePositions& positions, std::string_view key) {
    const auto found = positions.find(key);
    return found == positions.end() ? std::nullopt : std::optional(found->second);
  };
  const std::string_view specifier = dependency.typed();
  const std::string_view protocol = specifier.substr(0, specifier.find(':') + 1);
  const std::string_view target = specifier.substr(protocol.size());

  if (protocol == "file:" || protocol == "link:" || protocol == "portal:" || target.starts_with('.')) {
    return look_up(by_folder, normal_path(join_path(from.dir, target)));
  }
  if (const std::size_t at = target.find('@', 1); protocol == "workspace:" && at != std::string_view::npos) {
    return look_up(by_name, target.substr(0, at));
  }
  const bool may_be_local = protocol.empty() || protocol == "workspace:" || protocol == "catalog:";
  return may_be_local ? look_up(by_name, dependency.key()) : std::nullopt;
}

void link_packages(std::vector<Package>& packages, Manifests& manifests) {
  PackagePositions by_name;
  PackagePositions by_folder;
  for (std::size_t position = 0; position < packages.size(); ++position) {
    by_name.emplace(packages[position].name, position);
    by_folder.emplace(packages[position].dir, position);
  }

  const auto dependencies_of = [&](const Package& package) {
    const Value manifest = manifests.in(package.dir);
    std::set<std::size_t> dependencies;
    for (const std::string_view kind : {"dependencies", "devDependencies", "optionalDependencies"}) {
      for (const Value& dependency : manifest[kind].children()) {
        if (const auto found = resolve_dependency(dependency, package, by_name, by_folder)) {
          dependencies.insert(*found);
        }
      }
    }
    return dependencies;
  };

  for (std::size_t position = 0; position < packages.size(); ++position) {
    std::set<std::size_t> dependencies = dependencies_of(packages[position]);
    dependencies.erase(position);
    packages[position].dependencies.assign(dependencies.begin(), dependencies.end());
  }
  for (const std::size_t position : dependencies_of({})) {
    packages[position].is_needed_by_root = true;
  }
}

std::vector<Package> packages_in(const std::set<std::string>& folders, Manifests& manifests, const Value& list) {
  std::vector<Package> packages;
  packages.reserve(folders.size());
  for (const std::string& folder : folders) {
    packages.push_back({.dir = folder});
  }

  name_packages(packages, manifests, list);
  link_packages(packages, manifests);
  return packages;
}

std::vector<Package> read_package_source(const Value& section, Manifests& manifests) {
  const Value from = section["from"];
  if (from.is(NodeKind::list)) {
    return packages_in(matching_folders(manifests.root(), from), manifests, from);
  }

  if (from && from.typed() != "workspaces") {
    from.reject_type("`workspaces` or a list of folder globs", "as in [\"packages/*\"]");
    return {};
  }
  if (!workspace_globs(manifests)) {
    (from ? from : section)
        .reject_key("neither package.json nor pnpm-workspace.yaml lists workspaces",
                    "list the packages' folders, as in `from: [\"packages/*\"]`");
  }
  return workspace_packages(manifests);
}

}  // namespace

Value workspace_globs(Manifests& manifests) {
  if (const Value listed = manifests.file("pnpm-workspace.yaml")["packages"]) {
    return listed;
  }
  const Value workspaces = manifests.in("")["workspaces"];
  return workspaces.is(NodeKind::map) ? workspaces["packages"] : workspaces;
}

std::vector<Package> workspace_packages(Manifests& manifests) {
  const Value list = workspace_globs(manifests);
  std::set<std::string> folders = matching_folders(manifests.root(), list);
  std::erase_if(folders, [&](const std::string& folder) { return !manifests.in(folder); });
  return packages_in(folders, manifests, list);
}

std::vector<Package> read_packages(const Value& section, Manifests& manifests) {
  std::vector<Package> packages = read_package_source(section, manifests);

  for (const Value& entry : section["dependencies"].entries()) {
    std::vector<std::size_t> dependencies;
    for (const Value& item : entry.items()) {
      if (const auto dependency = find_package(packages, item.text().value_or(""), item)) {
        dependencies.push_back(*dependency);
      }
    }
    if (const auto package = find_package(packages, entry.key(), entry)) {
      packages[*package].dependencies = std::move(dependencies);
    }
  }
  return packages;
}

std::optional<std::size_t> find_package(const std::vector<Package>& packages, std::string_view name,
                                        const Value& mention) {
  if (const auto found = std::ranges::find(packages, name, &Package::name); found != packages.end()) {
    return found - packages.begin();
  }

  std::vector<std::string> names;
  if (mention.is_worth_a_hint()) {
    std::ranges::transform(packages, std::back_inserter(names), &Package::name);
  }
  mention.reject_key(fmt::format("there is no package {}", in_ticks(name)), suggestion(name, names));
  return std::nullopt;
}

}  // namespace assay
