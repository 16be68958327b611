// The mounts by which a job on a node finds the workspace at its own path.
#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fleet/node/bind_mounts.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

constexpr uid_t grafting_user = 65534;

[[noreturn]] void run_grafted(const std::string& node_folder, const std::string& path, const char* script) {
  const bool is_ordinary = ::setgroups(0, nullptr) == 0 && ::setgid(grafting_user) == 0 && ::setuid(grafting_user) == 0;
  try {
    ::prctl(PR_SET_DUMPABLE, 1);  // As after an exec.
    BindMounts(node_folder).show(node_folder + "/tree", path);
    if (is_ordinary && ::chdir(path.c_str()) == 0) {
      ::execl("/bin/sh", "sh", "-ec", script, nullptr);
    }
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  ::_exit(127);
}

}  // namespace

TEST_CASE("An ordinary user can mount a folder below a top folder that does not exist, and sees all the rest") {
  const TemporaryFolder node;
  REQUIRE(::chown(node.path().c_str(), grafting_user, grafting_user) == 0);

  const pid_t child = ::fork();
  if (child == 0) {
    run_grafted(node.path(), "/assay-absent/work", "pwd -P > where; cat /etc/passwd > users; unshare -Ur true");
  }

  int status = -1;
  ::waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(read_file(node.path() + "/tree/where") == "/assay-absent/work\n");
  CHECK(read_file(node.path() + "/tree/users") == read_file("/etc/passwd"));
  CHECK_FALSE(status_of("/assay-absent").exists());
}

TEST_CASE("`assay node --keep` deletes no folder of the user's") {
  const Project project;
  project.write("precious/assay");
  CHECK_THAT(project.assay({"node", "--keep", "precious"}, {.status = 2}).err, Contains("not a folder that a run"));
  CHECK(project.exists("precious/assay"));
}

}  // namespace assay::test
