// Real `npm ci` against a registry on loopback that counts requests. Only a count proves that a store was used.
#include <fmt/core.h>

#include <algorithm>

#include "tests/e2e/verify/verify_project.hpp"

namespace assay::test {
namespace {

class NpmProject : public VerifyProject {
 public:
  NpmProject() : registry_(start_registry()) {
    registry_.await_output("\n");
    const std::string address = fmt::format("http://127.0.0.1:{}/", std::stoi(registry_.out()));
    const std::string integrity = sh(R"(node -p '"sha512-" + crypto.createHash("sha512")
                                          .update(fs.readFileSync("../greeting.tgz")).digest("base64")')");

    const Json manifest{{"name", "app"}, {"dependencies", {{"greeting", "1.0.0"}, {"local", "file:local"}}}};
    const Json packages{
        {"", manifest},
        {"local", {{"version", "1.0.0"}}},
        {"node_modules/local", {{"resolved", "local"}, {"link", true}}},
        {"node_modules/greeting",
         {{"version", "1.0.0"}, {"resolved", address + "greeting/-/greeting-1.0.0.tgz"}, {"integrity", integrity}}}};

    write("package.json", manifest.dump());
    write("package-lock.json", Json{{"name", "app"}, {"lockfileVersion", 3}, {"packages", packages}}.dump());
    write("local/package.json", R"({"name": "local", "version": "1.0.0"})");
    write("local/index.js", "first");
    write(".npmrc",
          fmt::format("registry={}\naudit=false\nfund=false\nupdate-notifier=false\ncache=ignored\n", address));
    commit_profile(R"(pass_env: [npm_config_offline, HOLD], checks: {
      install: {run: 'test ! -e node_modules && { [ -z "$HOLD" ] || gate install; } && npm ci'},
      unit: {run: cat node_modules/greeting/index.js node_modules/local/index.js, needs: [install]}})");
  }

  /// Since the last call.
  std::ptrdiff_t requests() {
    const std::ptrdiff_t total = std::ranges::count(read("../requests"), '\n');
    return total - std::exchange(counted_, total);
  }

 private:
  [[nodiscard]] Started start_registry() const {
    remove(home() + "/bin/node");
    write("../package/package.json", R"({"name": "greeting", "version": "1.0.0"})");
    write("../package/index.js", "hello ");
    write("../requests");
    sh("cd .. && tar czf greeting.tgz package");
    return spawn({"node", source_folder() + "/tests/e2e/verify/registry.mjs", "../greeting.tgz", "../requests"});
  }

  Started registry_;
  std::ptrdiff_t counted_ = 0;
};

}  // namespace

TEST_CASE("real npm downloads once into a store, and again only when it must") {
  NpmProject project;

  CHECK(project.download_state() == "cold");
  CHECK(project.requests() == 1);

  INFO("warm and offline, with a changed file: dependency");
  project.write("local/index.js", "second");
  project.commit();
  const Finished warm = project.verify({"--download-cache"}, {.env = {{"npm_config_offline", "true"}}});
  CHECK(warm.json()["downloads"]["state"] == "reuse");
  CHECK_THAT(warm.err, Contains("hello second"));
  CHECK(project.requests() == 0);

  INFO("a damaged download");
  project.sh(
      "find ~/.cache/assay/downloads/*/npm/_cacache/content-v2 -type f -exec sh -c 'rm $0; echo bad > $0' {} ';'");
  CHECK(project.download_state() == "reuse");
  CHECK(project.requests() == 1);

  INFO("--cold-cache");
  CHECK(project.download_state("--cold-cache") == "cold");
  CHECK(project.requests() == 1);

  INFO("two runs at once");
  const Gate& gate = project.gate("install");
  Started one = project.start_verify({"--download-cache"}, {.env = {{"HOLD", "1"}}});
  Started other = project.start_verify({"--download-cache"}, {.env = {{"HOLD", "1"}}});
  gate.await_arrivals(2);
  gate.open();

  Words states{one.finish().json()["downloads"]["state"], other.finish().json()["downloads"]["state"]};
  std::ranges::sort(states);
  CHECK(states == Words{"busy", "reuse"});
  CHECK(project.requests() == 1);
  CHECK(project.run_folders().empty());
  CHECK_FALSE(project.exists(project.home() + "/.npm"));
}

}  // namespace assay::test
