// Each way of installing gives an Assay that works away from the checkout and the build.
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

/// Runs shell text beside the workspace, with the build folder in `BUILD`.
std::string beside_workspace(const Project& project, const std::string& command) {
  return project.sh(command, {.env = {{"BUILD", build_folder()}}, .folder = ".."});
}

void package_as(const Project& project, const std::string& generator) {
  beside_workspace(project, R"(cpack --config "$BUILD/CPackConfig.cmake" -B "$PWD/packages" -G )" + generator);
}

/// Moves the installation first, and reaches it through a link, as from a folder on `PATH`.
void check_installation(const Project& project, const std::string& prefix) {
  beside_workspace(project, "mv " + prefix + " 'moved here' && ln -s \"$PWD/moved here/bin/assay\" home/bin");

  project.configure_build("mkdir -p dist; echo made > dist/file", "{outputs: [dist]}");
  project.sh("assay run && rm -r dist && assay run");
  CHECK(project.executions() == 1);
  CHECK(project.read("dist/file") == "made\n");

  project.spawn({"assay", "serve"}).await_output("http://127.0.0.1:");

  const std::string share = project.scratch() + "/moved here/share/";
  CHECK_THAT(project.read(share + "man/man1/assay.1"), Contains(".TH"));
  CHECK_THAT(project.read(share + "assay/assay.schema.json"), Contains("$schema"));
  for (const char* script :
       {"bash-completion/completions/assay", "zsh/vendor-completions/_assay", "fish/vendor_completions.d/assay.fish"}) {
    CHECK_THAT(project.read(share + script), Contains("assay"));
  }
}

}  // namespace

TEST_CASE("an installation by CMake can be moved") {
  const Project project;
  beside_workspace(project, R"(cmake --install "$BUILD" --prefix "$PWD/prefix")");

  check_installation(project, "prefix");
}

TEST_CASE("the tarball works wherever it is unpacked") {
  const Project project;
  package_as(project, "TGZ");
  beside_workspace(project, "tar -xf packages/assay-*.tar.gz");

  check_installation(project, "assay-*");
}

TEST_CASE("the Debian package names what it needs") {
  const Project project;
  package_as(project, "DEB");
  beside_workspace(project, "dpkg --extract packages/assay_*.deb root");

  CHECK_THAT(beside_workspace(project, "dpkg --field packages/assay_*.deb Depends"),
             Contains("git") && Contains("libmicrohttpd") && Contains("libc6"));
  check_installation(project, "root/usr");
}

}  // namespace assay::test
