// A workspace's configuration, read and checked.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/job.hpp"

namespace assay {

struct CacheSettings {
  std::string dir = ".assay/cache/builds";  ///< Absolute, or from the root.
  std::uint64_t max_size = 2'000'000'000;
  std::size_t max_entries = 50;
  std::size_t max_glob_files = 5000;
};

struct Profile {
  std::string executor = "native";
  std::string image;
  std::vector<std::string> pass_env;
  std::vector<Arguments> tools;
  std::vector<Job> checks;
};

struct Package {
  std::string name;
  std::string dir;
  std::vector<std::size_t> dependencies;  ///< Positions among the workspace's packages. They may form a cycle.
  bool is_needed_by_root = false;         ///< So it is installed where every package finds it.
};

struct Workspace {
  std::string root;         ///< Absolute and free of links.
  std::string config_file;  ///< Its name in the root.
  CacheSettings cache;
  std::vector<Job> jobs;
  std::vector<JobIndex> defaults;  ///< What a bare `assay run` runs.
  std::vector<Package> packages;
  std::map<std::string, Profile> profiles;
};

/// The names that a configuration may have.
inline constexpr std::array<std::string_view, 3> config_file_names{"assay.yml", "assay.yaml", "assay.json"};

/// Those of them that `folder` holds.
std::vector<std::string> config_files_in(const std::string& folder);

/// The nearest folder at or above `folder` that holds a configuration. Throws `UsageError` if there is none.
std::string find_workspace_root(const std::string& folder);

/// Throws one `UsageError` that locates every mistake.
Workspace load_workspace(const std::string& root);

}  // namespace assay
