#include "jobs/outputs.hpp"

#include <algorithm>

#include "support/paths.hpp"

namespace assay {

bool is_spared_package(const GlobSet& outputs, std::string_view path) {
  constexpr std::string_view packages = "node_modules";
  if (!has_part(path, packages)) {
    return false;
  }

  while (has_part(parent_path(path), packages)) {
    path = parent_path(path);
  }
  const auto names_them = [&](const Glob& glob) {
    return !glob.excludes() && glob.text().find(packages) != std::string::npos;
  };
  return !outputs.covers(path) && std::ranges::none_of(outputs.globs(), names_them);
}

}  // namespace assay
