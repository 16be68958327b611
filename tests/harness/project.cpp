#include "tests/harness/project.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace assay::test {
namespace {

constexpr uid_t nobody_user = 65534;

constexpr std::string_view test_git_settings = R"([user]
name = Test
email = test@localhost
[protocol "file"]
allow = always
[gc]
auto = 0
[maintenance]
auto = false
)";

Words joined_words(Words first, const Words& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

std::string without_line_end(std::string text) {
  if (text.ends_with('\n')) {
    text.pop_back();
  }
  return text;
}

}  // namespace

Project::Project() {
  Variables outer = own_environment();
  env_ = {
      {"PATH", fmt::format("{}/bin:{}", home(), outer["PATH"])},
      {"HOME", home()},
      {"TMPDIR", tmp()},
      {"XDG_CACHE_HOME", home() + "/.cache"},
      {"LANG", "C.UTF-8"},
  };
  for (const char* name : {"ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    if (outer.contains(name)) {
      env_[name] = outer[name];
    }
  }

  make_folders(command_state());
  install_job_commands();

  write(home() + "/.gitconfig", test_git_settings);
  write(".gitignore", "dist\nnode_modules\n");
  git({"init", "--quiet", "--initial-branch=main"});
}

void Project::install_job_commands() {
  const auto install = [&](std::string_view name, const std::string& script) {
    write(fmt::format("{}/bin/{}", home(), name), fmt::format("#!/bin/sh\n{}\n", script), 0755);
  };
  const std::string state = shell_quote(command_state());

  install("tally", fmt::format(R"(echo >> {}/"tally-$1")", state));
  install("gate", fmt::format(R"({{ echo >> {0}/"gate-$1.arrivals"; read -r _; }} < {0}/"gate-$1")", state));
  install("sleeper", fmt::format("{{ echo $$ >> {0}/sleepers; read -r _; }} < {0}/gate-sleepers", state));

  gate("sleepers");
  write(command_state() + "/sleepers");
}

std::string Project::path(std::string_view name) const {
  return name.starts_with('/') ? std::string(name) : fmt::format("{}/{}", root(), name);
}

void Project::write(std::string_view name, std::string_view bytes, std::optional<mode_t> mode) const {
  const std::string file = path(name);
  make_folders(file.substr(0, file.rfind('/')));
  write_file(file, bytes);

  if (mode && ::chmod(file.c_str(), *mode) != 0) {
    throw_errno("cannot change the mode of {}", file);
  }
}

std::string Project::read(std::string_view name) const {
  return read_file(path(name));
}

bool Project::exists(std::string_view name) const {
  struct stat status{};

  return ::lstat(path(name).c_str(), &status) == 0;
}

void Project::remove(std::string_view name) const {
  remove_tree(path(name));
}

void Project::configure(std::string_view yaml) const {
  write("assay.yml", yaml);
}

void Project::configure_build(std::string_view command, std::string_view cache) const {
  const Json script = fmt::format("tally build; {}", command);
  configure(fmt::format("jobs:\n  build:\n    run: {}\n    cache: {}\n", script.dump(), cache));
}

std::string Project::sh(const std::string& command, const With& with) const {
  return without_line_end(spawn({"/bin/sh", "-c", command}, with).finish(with.status, with.limit).out);
}

std::string Project::git(const Words& arguments) const {
  return without_line_end(spawn(joined_words({"git"}, arguments)).finish().out);
}

std::string Project::commit(const std::string& message) const {
  git({"add", "--all"});
  git({"commit", "--quiet", "--allow-empty", "--message", message});
  return git({"rev-parse", "HEAD"});
}

Started Project::spawn(const Words& words, const With& with) const {
  if (user_) {
    hand_over_to(*user_);
  }

  Variables variables = with.env;
  variables.insert(env_.begin(), env_.end());
  return Started({.words = words, .env = variables, .folder = path(with.folder), .input = with.input, .user = user_});
}

Started Project::start(const Words& arguments, const With& with) const {
  return spawn(joined_words({binary_}, arguments), with);
}

Finished Project::assay(const Words& arguments, const With& with) const {
  return start(arguments, with).finish(with.status, with.limit);
}

Finished Project::run(const Words& arguments, const With& with) const {
  return assay(joined_words({"run", "--format", "json"}, arguments), with);
}

bool Project::restored(const std::string& job, const With& with) const {
  const int before = executions(job);
  const Json report = run({job}, with).job(job);
  const bool executed = executions(job) != before;

  REQUIRE(report.at("restored").get<bool>() != executed);
  UNSCOPED_INFO("the report was " << report.dump());
  return !executed;
}

void Project::warm_up(const std::string& job, const With& with) const {
  const bool restored_when_cold = restored(job, with);
  REQUIRE_FALSE(restored_when_cold);

  const bool restored_when_warm = restored(job, with);
  REQUIRE(restored_when_warm);
}

int Project::executions(std::string_view name) const {
  const std::string tally = fmt::format("{}/tally-{}", command_state(), name);
  return exists(tally) ? static_cast<int>(read(tally).size()) : 0;
}

const Gate& Project::gate(const std::string& name) {
  return gates_.try_emplace(name, fmt::format("{}/gate-{}", command_state(), name)).first->second;
}

std::vector<pid_t> Project::sleepers(std::size_t count) const {
  std::string listing;
  wait_until(counted(count, "sleeper"), [&] {
    listing = read(command_state() + "/sleepers");
    return split(listing, '\n').size() >= count;
  });

  std::vector<pid_t> processes;
  for (const std::string_view line : split(listing, '\n')) {
    processes.push_back(std::stoi(std::string(line)));
  }
  return processes;
}

void Project::drop_privileges() {
  if (::geteuid() != 0) {
    return;
  }

  // The build folder may lie where only root can go.
  user_ = nobody_user;
  binary_ = scratch_ + "/assay";
  std::filesystem::copy_file(assay_binary(), binary_, std::filesystem::copy_options::skip_existing);
}

/// Touches only what the test has written since, because a change of owner moves a file's ctime.
void Project::hand_over_to(uid_t user) const {
  const std::string owner = fmt::format("{0}:{0}", user);
  const Words find{"find", scratch_, "-ignore_readdir_race", "-uid", "0", "-exec", "chown", "-h", owner, "{}", "+"};
  Started({.words = find, .env = env_}).finish();
}

}  // namespace assay::test
