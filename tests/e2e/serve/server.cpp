#include "tests/e2e/serve/server.hpp"

#include <fmt/core.h>

namespace assay::test {

Served::Served(const Project& project) : project_(project), process_(project.start({"serve"})) {
  process_.await_output("http://");
  url_ = process_.out();
  url_.pop_back();
  port_ = static_cast<std::uint16_t>(std::stoi(url_.substr(url_.rfind(':') + 1)));
}

ServerConnection Served::open(const std::string& request, const std::string& body, Variables headers) const {
  headers.emplace("Host", fmt::format("127.0.0.1:{}", port_));
  headers.emplace("Authorization", "Bearer " + url_.substr(url_.find('=') + 1));
  headers.emplace("Content-Length", std::to_string(body.size()));

  // With version 1.0 a reply comes without chunks, and ends with its connection.
  std::string text = request + " HTTP/1.0\r\n";
  for (const auto& [name, value] : headers) {
    text += value.empty() ? "" : fmt::format("{}: {}\r\n", name, value);
  }

  ServerConnection connection(port_);
  connection.send(text + "\r\n" + body);
  return connection;
}

ServerReply Served::call(const std::string& request, const std::string& body, const Variables& headers) {
  ServerReply reply = open(request, body, headers).finish();
  note(request, reply);
  return reply;
}

Json Served::get(const std::string& target) {
  const ServerReply reply = call("GET " + target);
  INFO(target << ": " << reply.body);
  REQUIRE(reply.status == 200);
  return reply.json();
}

std::string Served::start_run(const Words& jobs) {
  const ServerReply reply = call("POST /api/tasks/run", dump_json({{"jobs", jobs}}));
  INFO(reply.body);
  REQUIRE(reply.status == 202);
  return "/api/runs/" + reply.json().at("id").get<std::string>();
}

std::string Served::latest_run() {
  wait_until("a run", [&] { return !get("/api/runs").at("runs").empty(); });
  return "/api/runs/" + get("/api/runs").at("runs").at(0).at("id").get<std::string>();
}

Json Served::await_end(const std::string& run) {
  wait_until("the run's end", [&] { return get(run).at("state") != "running"; });
  return get(run);
}

void Served::note(const std::string& request, const ServerReply& reply) {
  const bool is_bytes = reply.head.find("application/octet-stream") != std::string::npos;
  exchanges_.push_back(
      {{"request", request}, {"status", reply.status}, {"head", reply.head}, {"body", is_bytes ? "" : reply.body}});
}

Json Served::check_replies() {
  const Words words{required_program("node"), source_folder() + "/tests/e2e/serve/check_replies.mjs", node_modules(),
                    source_folder() + "/docs/openapi.json"};
  return project_.spawn(words, {.input = dump_json(exchanges_)}).finish().json();
}

}  // namespace assay::test
