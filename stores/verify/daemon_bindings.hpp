// Which repository each Docker daemon belongs to.
//
// A daemon's images and build cache are state that one run leaves for the next, so two repositories must not share
// one. A binding is a file named after the daemon's ID. It never expires, and nothing but `unbind` removes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace assay {

struct DaemonBinding {
  std::string daemon_id;
  std::string repository;
};

class DaemonBindings {
 public:
  explicit DaemonBindings(std::string root) : root_(std::move(root)) {}

  /// Binds a daemon that is free. Throws `UsageError` if it is another repository's, or if that cannot be known.
  void claim(const DaemonBinding& wanted) const;

  /// Says whether it was bound.
  [[nodiscard]] bool unbind(const std::string& daemon_id) const;

  /// Those that can be read.
  [[nodiscard]] std::vector<DaemonBinding> list() const;

  /// The files of the others.
  [[nodiscard]] std::vector<std::string> damaged() const;

 private:
  [[nodiscard]] std::string path_of(const std::string& daemon_id) const;
  [[nodiscard]] std::optional<DaemonBinding> read(const std::string& path) const;
  [[nodiscard]] std::vector<std::string> files() const;

  std::string root_;
};

}  // namespace assay
