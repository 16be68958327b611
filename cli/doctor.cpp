// `assay doctor`: tries what Assay depends on, and says why each thing that fails does.
#include <asio/co_spawn.hpp>
#include <asio/io_context.hpp>
#include <fcntl.h>
#include <mntent.h>
#include <sys/file.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <cstdio>

#include "cache/options.hpp"
#include "cli/commands.hpp"
#include "cli/here.hpp"
#include "sandbox/environment.hpp"
#include "sandbox/git/git.hpp"
#include "sandbox/local_executor.hpp"
#include "sandbox/program.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

struct DoctorCheck {
  std::string name;
  std::string needed_for;
  bool optional = false;
  std::function<std::string()> probe;  ///< Describes what works, or throws the reason why it does not.

  bool works = false;
  std::string detail;
};

Exit run_probe_job(const Launch& launch) {
  asio::io_context context;
  const auto executor = make_local_executor(context);
  const auto process = executor->start(launch);

  Exit result{.error = "the test job was lost"};
  asio::co_spawn(context, exit_of(process.get()), [&](const std::exception_ptr& error, Exit exit) {
    if (!error) {
      result = std::move(exit);
    }
    context.stop();
  });
  context.run();

  if (!result.error.empty()) {
    throw Error("{}", result.error);
  }
  return result;
}

std::string probe_jobs() {
  const Exit exit = run_probe_job({.argv = {"/bin/sh", "-c", "exit 7"}, .root = "/"});
  if (exit.code != 7) {
    throw Error("/bin/sh ended with status {}, and not with the one that it was given", exit.code);
  }
  return "a test job ran under a supervisor";
}

std::string probe_observation() {
  const std::string bait = "/assay-doctor-" + random_hex(8);
  const Exit exit = run_probe_job({.argv = {"/bin/sh", "-c", "(test -e " + bait + ")"}, .root = "/", .observe = true});
  const Observation seen = exit.observation.value_or(Observation());
  if (seen.coverage != Observation::Coverage::complete) {
    throw Error("{}. A container's seccomp profile, kernel.yama.ptrace_scope above 1 or a debugger can be the cause",
                seen.gap);
  }
  if (std::ranges::find(seen.accesses, bait, &Access::path) == seen.accesses.end()) {
    throw Error("a test job looked for a file, and that went unseen");
  }
  return "ptrace and seccomp saw what a test job did";
}

std::string probe_git() {
  const Git git(current_folder());
  const std::string top = git.run({"rev-parse", "--show-toplevel"});
  git.run({"ls-files", "--", ".gitignore"});  // It has to read the index.
  return fmt::format("{}, in {}", git.run({"--version"}), top);
}

std::string file_system_at(const std::string& folder) {
  std::string type = "an unknown file system";
  std::size_t longest = 0;
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(::setmntent("/proc/self/mounts", "re"), ::endmntent);
  while (const mntent* mount = mounts ? ::getmntent(mounts.get()) : nullptr) {
    if (const std::string_view place = mount->mnt_dir; place.size() >= longest && is_within(place, folder)) {
      longest = place.size();
      type = mount->mnt_type;
    }
  }
  return type;
}

std::string probe_configuration() {
  const Workspace workspace = workspace_here();
  return fmt::format("{} has {}", join_path(workspace.root, workspace.config_file),
                     counted(workspace.jobs.size(), "job"));
}

std::string probe_cache_folder() {
  Workspace workspace{.root = current_folder()};
  try {
    workspace = workspace_here();
  } catch (const UsageError&) {
    // That is reported on its own, and the default place can still be tried.
  }

  const std::string folder = real_path(cache_folder(workspace));
  std::string existing = folder;
  while (!status_of(existing).exists()) {
    existing = std::string(parent_path(existing));
  }

  const TemporaryFolder scratch(existing, ".assay-doctor-");
  const auto file = Descriptor::open(join_path(scratch.path(), "probe"), O_RDWR | O_CREAT);
  write_all(file.get(), "probe");
  struct statvfs space{};
  if (::flock(file.get(), LOCK_EX | LOCK_NB) != 0 || ::fstatvfs(file.get(), &space) != 0) {
    throw_errno("cannot lock a file in {}", existing);
  }
  return fmt::format("{} is on {}, with {} free", folder, file_system_at(existing),
                     format_size(space.f_bavail * space.f_frsize));
}

DoctorCheck optional_tool(const std::string& name, std::string needed_for) {
  return {name, std::move(needed_for), true, [name] {
            const Environment caller = caller_environment();
            const auto found = find_program(name, search_path_of(caller));
            return found ? *found : throw Error("not on PATH");
          }};
}

std::vector<DoctorCheck> examine_machine() {
  std::vector<DoctorCheck> all{
      {"jobs", "running anything", false, probe_jobs},
      {"observation", "caching a job that does not set observe: false", false, probe_observation},
      {"git", "verify, --since, and replacing outputs that git ignores", false, probe_git},
      {"configuration", "running anything", false, probe_configuration},
      {"cache", "keeping results", false, probe_cache_folder},
      optional_tool("docker", "the docker executor"),
      optional_tool("srun", "the slurm executor"),
      optional_tool("flox", "the flox executor"),
      optional_tool("pixi", "the pixi executor"),
      optional_tool("mise", "the mise executor"),
  };

  for (DoctorCheck& check : all) {
    try {
      check.detail = check.probe();
      check.works = true;
    } catch (const Error& error) {
      check.detail = error.what();
    }
  }
  return all;
}

std::string checks_as_text(const std::vector<DoctorCheck>& all) {
  std::string text;
  for (const DoctorCheck& check : all) {
    const char* failure = check.optional ? "absent" : "FAILS";
    std::string heading = fmt::format("{:<14} {}", check.name, check.works ? "ok" : failure);
    const std::string need = check.works ? "" : fmt::format(" (needed for {})", check.needed_for);

    for (const std::string_view line : split(check.detail, '\n')) {
      text += fmt::format("{:<22} {}{}\n", heading, printable(line), heading.empty() ? "" : need);
      heading.clear();
    }
  }
  return text;
}

std::string checks_as_json(const std::vector<DoctorCheck>& all) {
  Json checks = Json::array();
  for (const DoctorCheck& check : all) {
    checks.push_back({{"name", check.name},
                      {"works", check.works},
                      {"optional", check.optional},
                      {"detail", valid_utf8(check.detail)},
                      {"needed_for", check.needed_for}});
  }
  return dump_json({{"checks", checks}});
}

}  // namespace

Command doctor_command() {
  const auto format = std::make_shared<std::string>("text");
  return {.name = "doctor",
          .summary = "Say what works on this machine, and why not",
          .examples = {"assay doctor", "assay doctor --format json"},
          .options = {format_option(*format)},
          .run = [format] {
            const auto all = examine_machine();
            fmt::print("{}", *format == "json" ? checks_as_json(all) : checks_as_text(all));
            return 0;
          }};
}

}  // namespace assay
