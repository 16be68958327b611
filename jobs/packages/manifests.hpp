// The files of npm, pnpm and Yarn in a workspace, each read at most once and only when asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "jobs/syntax/value.hpp"

namespace assay {

struct NodePackageManager {
  std::string name = "npm";
  std::string version;         ///< Empty unless `packageManager` gives it.
  std::string program;         ///< Its path on this machine, or its name if it is not installed.
  std::string node;            ///< Likewise.
  bool runs_hooks = true;      ///< Whether `preNAME` and `postNAME` run around a script.
  bool plug_and_play = false;  ///< There is no `node_modules`, so only the manager can start a script.
};

class Manifests {
 public:
  Manifests(std::string root, Mistakes& mistakes) : root_(std::move(root)), mistakes_(&mistakes) {}

  [[nodiscard]] const std::string& root() const { return root_; }

  /// A YAML or JSON file, by its path from the root. Absent if there is none. Valid as long as this is.
  Value file(const std::string& path, Dialect dialect = Dialect::lenient);

  /// The folder's package.json.
  Value in(const std::string& folder);

  const NodePackageManager& manager();

 private:
  std::string root_;
  Mistakes* mistakes_;
  std::unordered_map<std::string, Document> documents_;
  std::optional<NodePackageManager> manager_;
};

}  // namespace assay
