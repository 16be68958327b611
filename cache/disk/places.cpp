#include "cache/disk/places.hpp"

#include <algorithm>
#include <array>

#include "stores/cache/facts.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::array kernel_folders{"/proc", "/sys", "/dev"};
constexpr std::array temporary_folders{"/tmp", "/dev/shm"};

/// Where a variable that is not set points, from the home folder.
constexpr auto usual_homes =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"XDG_CACHE_HOME", ".cache"},
                                                                  {"XDG_CONFIG_HOME", ".config"},
                                                                  {"CARGO_HOME", ".cargo"},
                                                                  {"GRADLE_USER_HOME", ".gradle"}});

constexpr std::array system_folders{"/bin", "/etc", "/gnu",  "/lib",  "/lib32", "/lib64", "/libx32",
                                    "/nix", "/opt", "/sbin", "/snap", "/usr",   "/var"};

std::string folder_named_by(const Environment& caller, std::string_view variable, const std::string& otherwise = {}) {
  const auto found = caller.find(variable);
  const std::string& folder = found != caller.end() && found->second.starts_with('/') ? found->second : otherwise;
  return folder.starts_with('/') && folder != "/" ? real_path(folder) : std::string();
}

}  // namespace

Places::Places(std::string root, std::vector<std::string> cache_folders, const Environment& caller)
    : root_(std::move(root)),
      cache_folders_(std::move(cache_folders)),
      home_(folder_named_by(caller, "HOME")),
      temporary_(folder_named_by(caller, "TMPDIR", "/tmp")),
      caller_(caller) {}

const Places::Layout& Places::layout() const {
  std::call_once(laid_out_, [this] { layout_ = find_layout(); });
  return layout_;
}

Places::Layout Places::find_layout() const {
  Layout layout;
  const auto add = [&](const std::string& folder, Zone zone) {
    if (folder.starts_with('/')) {
      const auto is_shorter = [&](const auto& known) { return known.first.size() < folder.size(); };
      layout.zones.emplace(std::ranges::find_if(layout.zones, is_shorter), folder, zone);
    }
  };

  // The longest come first. Of two places that are the same folder, the earlier one wins.
  add(root_, Zone::workspace);
  add(home_, Zone::outside);
  add(temporary_, Zone::temporary);
  add(join_path(root_, ".assay"), Zone::exempt);
  for (const std::string& folder : cache_folders_) {
    add(folder, Zone::exempt);
  }
  for (const char* folder : kernel_folders) {
    add(folder, Zone::exempt);
  }
  for (const char* folder : temporary_folders) {
    add(folder, Zone::temporary);
  }

  // A project that lies in a temporary folder is no litter, and neither are its other folders.
  for (std::string_view top = root_; top != "/"; top = parent_path(top)) {
    const auto above = std::ranges::find(layout.zones, parent_path(top), &std::pair<std::string, Zone>::first);
    if (above != layout.zones.end() && above->second == Zone::temporary) {
      add(std::string(top), Zone::outside);
      break;
    }
  }

  layout.tool_state.emplace([&](std::string_view anchor) {
    if (anchor == "~" || anchor == "$TMPDIR") {
      return anchor == "~" ? home_ : temporary_;
    }
    if (anchor.starts_with('/')) {
      return real_path(std::string(anchor));
    }
    const auto* usual = std::ranges::find(usual_homes, anchor.substr(1), [](const auto& pair) { return pair.first; });
    const bool has_usual = usual != usual_homes.end() && !home_.empty();
    return folder_named_by(caller_, anchor.substr(1), has_usual ? join_path(home_, usual->second) : "");
  });

  layout.installations.assign(system_folders.begin(), system_folders.end());
  if (const auto path = caller_.find("PATH"); path != caller_.end()) {
    for (const std::string_view programs : split(path->second, ':')) {
      layout.installations.emplace_back(programs);
      layout.installations.emplace_back(parent_path(programs));
    }
  }
  std::erase_if(layout.installations, [](const std::string& folder) { return !folder.starts_with('/'); });
  return layout;
}

std::string_view Places::tool_state_holding(std::string_view path) const {
  const std::string_view state = layout().tool_state->holding(path);
  return state.empty() || is_within(state, root_) ? std::string_view() : state;
}

bool Places::is_way_to_tool_state(std::string_view path) const {
  return !is_given_folder(path) && layout().tool_state->is_way(path_below(root_, path).value_or(path));
}

Zone Places::zone_of(std::string_view path) const {
  for (const auto& [folder, zone] : layout().zones) {
    if (is_within(folder, path)) {
      return zone;
    }
  }
  return Zone::outside;
}

/// In another folder of the same place, where it may be a part of the same project that is not reached by `..`.
bool Places::is_beside_workspace(std::string_view path) const {
  for (const auto& [folder, zone] : layout().zones) {
    if (const auto below = path_below(folder, path)) {
      return is_within(folder, root_) && below->find('/') != std::string_view::npos;
    }
  }
  return false;
}

bool Places::is_excluded(const GlobSet& ignore, std::string_view dir, std::string_view path) const {
  if (ignore.empty()) {
    return false;
  }

  // A glob that starts with `~/` was joined to the job's folder like any other.
  const auto in_home = from_home(path);
  return ignore.covers(from_root(path)) || ignore.covers(path) ||
         (in_home && ignore.covers(join_path(dir, join_path("~", *in_home))));
}

bool Places::is_hidden_from_globs(std::string_view path) const {
  const auto is_it = [&](const std::string& folder) { return path_below(root_, folder) == path; };
  return file_name(path) == ".git" || path == ".assay" || std::ranges::any_of(cache_folders_, is_it);
}

bool Places::is_given_folder(std::string_view path) const {
  return is_within(path, root_) || is_within(path, home_) || is_within(path, temporary_);
}

bool Places::is_installed(std::string_view path) const {
  const std::string_view ancestor = common_ancestor(path);
  const auto holds_it = [&](const std::string& folder) { return is_within(folder, path) && !is_within(folder, root_); };
  if (std::ranges::any_of(layout().installations, holds_it)) {
    return true;
  }

  const auto in_home = from_home(path);
  if (in_home && (in_home->starts_with('.') || !is_within(home_, root_))) {
    return true;
  }
  return ancestor == "/" && path.find("/.") != std::string_view::npos;
}

std::string Places::fixed_portable_path(std::string_view path) const {
  if (const auto below = path_below(root_, path)) {
    return std::string(*below);
  }
  const auto in_home = from_home(path);
  return in_home ? std::string(home_mark).append(*in_home) : std::string(path);
}

std::vector<std::string> Places::portable_paths(std::string_view path, Approach approach) const {
  std::string fixed = fixed_portable_path(path);
  const bool is_temporary = zone_of(path) == Zone::temporary;

  if (!approach.climbed && !approach.searched) {
    if (is_temporary && !is_beside_workspace(path)) {
      const auto below = temporary_.empty() ? std::nullopt : path_below(temporary_, path);
      return below ? std::vector{std::move(fixed), std::string(temporary_mark).append(*below)} : std::vector{fixed};
    }
    if (is_installed(path)) {
      return {std::move(fixed)};
    }
    return {std::move(fixed), from_root(path)};
  }

  const bool searched_in_vain = approach.searched && approach.missing && common_ancestor(path) == "/";
  std::string relative = std::string(searched_in_vain ? upwards_mark : "") + from_root(path);
  if (is_installed(path) || (approach.missing && !is_temporary)) {
    return {std::move(fixed), std::move(relative)};
  }
  return {std::move(relative)};
}

std::string_view Places::common_ancestor(std::string_view path) const {
  std::string_view ancestor = root_;
  while (ancestor != "/" && !is_within(ancestor, path)) {
    ancestor = parent_path(ancestor);
  }
  return ancestor;
}

std::string Places::from_root(std::string_view path) const {
  const std::string_view ancestor = common_ancestor(path);
  std::string relative;
  for (std::string_view folder = root_; folder != ancestor; folder = parent_path(folder)) {
    relative = join_path(relative, "..");
  }
  return join_path(relative, path_below(ancestor, path).value_or(""));
}

std::string Places::absolute(std::string_view portable) const {
  if (portable.starts_with(home_mark)) {
    return join_path(home_.empty() ? "/nonexistent" : home_, portable.substr(home_mark.size()));
  }
  if (portable.starts_with(temporary_mark)) {
    return join_path(temporary_, portable.substr(temporary_mark.size()));
  }
  if (portable.starts_with(upwards_mark)) {
    portable.remove_prefix(upwards_mark.size());
  }

  std::string path = join_path(root_, portable);
  return portable.starts_with("..") ? normal_path(path) : path;
}

std::optional<std::string_view> Places::from_home(std::string_view path) const {
  return home_.empty() ? std::nullopt : path_below(home_, path);
}

}  // namespace assay
