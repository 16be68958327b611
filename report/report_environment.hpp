// What the environment says about who reads our output.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/paths.hpp"

namespace assay {

/// Empty if it is not set.
inline std::string_view surrounding_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

inline bool allows_colour() {
  const std::string_view terminal = surrounding_variable("TERM");
  return surrounding_variable("NO_COLOR").empty() && !terminal.empty() && terminal != "dumb";
}

inline bool is_github_actions() {
  return surrounding_variable("GITHUB_ACTIONS") == "true";
}

/// GitHub looks for files from the top of its checkout, of which the workspace may be only a part.
class SourceRoot {
 public:
  explicit SourceRoot(const std::string& workspace) : workspace_(workspace), folder_(workspace) {
    const std::string checkout(surrounding_variable("GITHUB_WORKSPACE"));
    if (is_github_actions() && !checkout.empty() && is_within(real_path(checkout), workspace)) {
      folder_ = real_path(checkout);
    }
  }

  [[nodiscard]] const std::string& folder() const { return folder_; }

  /// A problem's file: from `folder` if it lies inside, else absolute.
  [[nodiscard]] std::string locate(std::string_view file) const {
    const std::string path = join_path(workspace_, file);
    return std::string(path_below(folder_, path).value_or(path));
  }

 private:
  std::string workspace_;
  std::string folder_;
};

}  // namespace assay
