// Paths as bytes with `/` between the parts. Nothing here touches the disk. The empty path is "this folder".
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assay {

/// `name` below `folder`; just `name` if that is absolute.
std::string join_path(std::string_view folder, std::string_view name);

/// Without `.`, doubled or trailing slashes, and with `..` only at the front of a relative path.
std::string normal_path(std::string_view path);

/// "a/b" gives "a", "a" gives "", and "/a" gives "/".
std::string_view parent_path(std::string_view path);
std::string_view file_name(std::string_view path);

/// What `path` is called from `folder`, if it is that folder ("") or lies below it. Both are normal.
std::optional<std::string_view> path_below(std::string_view folder, std::string_view path);

inline bool is_within(std::string_view folder, std::string_view path) {
  return path_below(folder, path).has_value();
}

/// Whether some part of `path` is `name`.
bool has_part(std::string_view path, std::string_view name);

}  // namespace assay
