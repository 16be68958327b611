// Questions about the files in a project's root.
#pragma once

#include <algorithm>
#include <string>

#include "support/file_status.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {

class ProjectFiles {
 public:
  explicit ProjectFiles(std::string root) : root_(std::move(root)) {}

  /// `names` has spaces between them, here and below.
  [[nodiscard]] bool has(std::string_view names) const {
    return std::ranges::any_of(split(names, ' '),
                               [&](std::string_view name) { return kind_of(name) != FileKind::missing; });
  }

  /// Empty if there is no such file.
  [[nodiscard]] std::string text_of(std::string_view name) const {
    return kind_of(name) == FileKind::file ? read_file(join_path(root_, name)) : "";
  }

  /// Whether one of the files holds the lower-case `text`, in any case.
  [[nodiscard]] bool says(std::string_view names, std::string_view text) const {
    return std::ranges::any_of(split(names, ' '), [&](std::string_view name) {
      return lower_case(text_of(name)).find(text) != std::string::npos;
    });
  }

 private:
  [[nodiscard]] FileKind kind_of(std::string_view name) const {
    return status_of(real_path(join_path(root_, name))).kind;
  }

  std::string root_;
};

}  // namespace assay
