// `assay serve` on a project, and calls to it.
#pragma once

#include <string>

#include "tests/e2e/serve/client.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {

class Served {
 public:
  explicit Served(const Project& project);

  /// As it was printed, with the token.
  [[nodiscard]] const std::string& url() const { return url_; }

  [[nodiscard]] std::uint16_t port() const { return port_; }

  [[nodiscard]] Started& process() { return process_; }

  /// Sends a request such as "GET /api/runs". The `headers` go over the right ones, and an empty one is left out.
  [[nodiscard]] ServerConnection open(const std::string& request, const std::string& body = {},
                                      Variables headers = {}) const;

  /// The same, to the reply's end. It is noted for `check_replies`.
  ServerReply call(const std::string& request, const std::string& body = {}, const Variables& headers = {});

  /// Fails the test unless the status is 200.
  Json get(const std::string& target);

  /// Returns the run's path: "/api/runs/ID".
  std::string start_run(const Words& jobs);
  std::string latest_run();

  /// The run at that path, once it has ended.
  Json await_end(const std::string& run);

  void note(const std::string& request, const ServerReply& reply);

  /// Fails the test unless each noted reply fits docs/openapi.json. Returns the operations that never succeeded.
  Json check_replies();

 private:
  const Project& project_;
  Started process_;
  std::string url_;
  std::uint16_t port_ = 0;
  Json exchanges_ = Json::array();
};

}  // namespace assay::test
