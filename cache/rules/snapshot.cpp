#include "cache/rules/snapshot.hpp"

#include <array>

#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {

Stamp stamp_of(const FileStatus& status) {
  const std::array<std::uint64_t, 6> words{(static_cast<std::uint64_t>(status.kind) << 16U) | status.mode,
                                           status.size,
                                           status.device,
                                           status.inode,
                                           static_cast<std::uint64_t>(status.modified_ns),
                                           static_cast<std::uint64_t>(status.changed_ns)};
  return quick_hash({reinterpret_cast<const char*>(words.data()), sizeof words}) | 1U;
}

Stamp lasting_stamp(const FileStatus& status, std::int64_t now_ns) {
  return status.is_fresh(now_ns) ? no_stamp : stamp_of(status);
}

bool is_in_workspace(std::string_view path) {
  return is_within("", path);
}

FileState state_of(std::string_view path, const FileStatus& status, const Digest& content) {
  const bool has_mode =
      status.kind == FileKind::file || (status.kind == FileKind::folder && !path.empty() && is_in_workspace(path));
  return {status.kind, has_mode ? status.mode : std::uint16_t(), has_content(status.kind) ? content : Digest()};
}

bool may_be_shared(std::string_view path) {
  return has_part(path, "node_modules");
}

std::string shown_path(std::string_view portable) {
  if (portable.starts_with(temporary_mark)) {
    return "$TMPDIR/" + printable(portable.substr(temporary_mark.size()));
  }

  if (portable.starts_with(home_mark)) {
    portable.remove_prefix(2);
  } else if (portable.starts_with(upwards_mark)) {
    portable.remove_prefix(upwards_mark.size());
  }
  return portable.empty() ? "." : printable(portable);
}

}  // namespace assay
