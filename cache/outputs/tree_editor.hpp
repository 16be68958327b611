// Changes paths in the workspace, never through a link. It gets into read-only folders, and leaves them read-only.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stores/cache/entry.hpp"
#include "support/descriptor.hpp"

namespace assay {

/// What a file is called in its folder until it is whole.
std::string draft_name(std::string_view name);

class TreeEditor {
 public:
  explicit TreeEditor(int root) : root_(root) {}

  TreeEditor(const TreeEditor&) = delete;
  TreeEditor& operator=(const TreeEditor&) = delete;

  ~TreeEditor() { leave_folder(); }

  void remove_file(const std::string& path);

  /// False if the folder is not empty.
  bool remove_folder(const std::string& path);

  /// It stays writable until `set_mode`.
  void make_folder(const std::string& path);
  void set_folder_mode(const std::string& path, std::uint16_t mode);

  void make_link(const Output& output);

  enum class Manner : std::uint8_t {
    in_place,  ///< For a path that is free. A crash may leave a part of the file.
    atomic,
  };

  /// Writes the file through `fill`, and gives its status.
  FileStatus make_file(const Output& output, std::int64_t modified_ns, Manner manner,
                       const std::function<void(int)>& fill);

  FileStatus set_time(const std::string& path, std::int64_t modified_ns);

 private:
  /// The folder that holds `path`, created if need be. Valid until the next call.
  int folder_of(const std::string& path);
  [[nodiscard]] Descriptor open_folder(std::string_view path) const;
  void leave_folder();

  /// Makes the call in the current folder, a second time with write permission if it lacks that.
  template <typename Call>
  int with_permission(const Call& call);

  int root_;
  std::string folder_path_;
  Descriptor folder_;
  std::optional<std::uint16_t> mode_to_put_back_;
};

}  // namespace assay
