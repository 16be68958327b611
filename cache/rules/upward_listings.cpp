#include "cache/rules/upward_listings.hpp"

#include <algorithm>

#include "cache/rules/snapshot.hpp"
#include "jobs/tool_patterns.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

bool is_listed(const std::vector<FolderEntry>& listing, std::string_view name) {
  return std::ranges::find(listing, name, &FolderEntry::name) != listing.end();
}

}  // namespace

void replace_upward_listings(std::string_view root, std::vector<Access>& accesses) {
  std::vector<std::string_view> names;
  std::vector<Access*> above;
  std::vector<FolderEntry> root_listing;
  for (Access& access : accesses) {
    if (access.executed) {
      std::ranges::copy(names_sought_upwards_by(file_name(access.path)), std::back_inserter(names));
    } else if (access.path == root) {
      root_listing = access.listing.value_or(root_listing);
    } else if (is_within(access.path, root)) {
      above.push_back(&access);
    }
  }
  if (names.empty() ||
      std::ranges::any_of(above, [](const Access* folder) { return !folder->listing || folder->climbed; })) {
    return;
  }

  // The probe in the root itself shows that this is a search through the folders above.
  std::vector<Access> probes;
  for (const std::string_view name : names) {
    if (!is_listed(root_listing, name)) {
      probes.push_back({.path = join_path(root, name), .consulted = true, .named = true});
    }
    for (const Access* folder : above) {
      if (!is_listed(*folder->listing, name)) {
        probes.push_back({.path = join_path(folder->path, name), .consulted = true, .named = true});
      }
    }
  }
  for (Access* folder : above) {
    folder->listing.reset();
  }

  std::erase_if(probes, [&](const Access& probe) { return find_by_path(accesses, probe.path) != nullptr; });
  std::ranges::move(probes, std::back_inserter(accesses));
  std::ranges::sort(accesses, {}, &Access::path);
  accesses.erase(std::ranges::unique(accesses, {}, &Access::path).begin(), accesses.end());
}

}  // namespace assay
