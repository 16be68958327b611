// The Docker daemon that the user named, through the `docker` command. No other is ever spoken to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/executors/executor_setup.hpp"

namespace assay {

struct DockerImage {
  std::string id;
  std::string platform;
  std::string path;  ///< Its `PATH`.
};

class DockerDaemon {
 public:
  /// Throws `UsageError` unless a daemon with a lasting ID answers at `endpoint`.
  explicit DockerDaemon(const std::string& endpoint);

  [[nodiscard]] const std::string& endpoint() const { return endpoint_; }

  /// Empty unless the endpoint is a Unix socket.
  [[nodiscard]] std::string socket() const;

  [[nodiscard]] const std::string& id() const { return id_; }

  [[nodiscard]] const std::string& version() const { return version_; }

  /// If so, a container's root is this user.
  [[nodiscard]] bool is_rootless() const { return rootless_; }

  /// Pulls it if the daemon has none of that name. Throws `UsageError` if that fails.
  [[nodiscard]] DockerImage image(const std::string& name, const RunStep& run) const;

  /// The client's whole command line, and all of its environment.
  [[nodiscard]] Arguments command(const Arguments& arguments) const;

  [[nodiscard]] const Environment& client_environment() const { return environment_; }

  /// For a request that is answered at once.
  [[nodiscard]] ProgramResult ask(const Arguments& arguments) const;

 private:
  [[nodiscard]] std::optional<DockerImage> find_image(const std::string& name) const;

  std::string endpoint_;
  Environment environment_;
  std::string client_;
  std::string id_;
  std::string version_;
  bool rootless_ = false;
};

}  // namespace assay
