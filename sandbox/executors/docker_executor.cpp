#include "sandbox/executors/docker_executor.hpp"

#include <asio/use_awaitable.hpp>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "sandbox/executor.hpp"
#include "sandbox/helper.hpp"
#include "support/diagnostics.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::string_view socket_in_container = "/run/assay/docker.sock";

std::string container_owner_label() {
  utsname system{};
  ::uname(&system);
  return fmt::format("assay.owner={}@{}", ::geteuid(), static_cast<const char*>(system.nodename));
}

std::string container_run_label(const std::string& scratch) {
  return "assay.run=" + scratch;
}

/// Removes the run's containers when its standard input ends, which that does only if Assay dies.
Program container_cleaner(const DockerDaemon& daemon, const std::string& scratch) {
  constexpr const char* script = R"(exec >/dev/null 2>&1; read -r _
    "$@" rm --force --volumes $("$@" ps --all --quiet --filter "label=$0"))";

  Arguments argv = daemon.command({});
  argv.insert(argv.begin(), {"/bin/sh", "-c", script, container_run_label(scratch)});
  return {.argv = std::move(argv), .dir = "/", .env = daemon.client_environment(), .own_session = true};
}

/// The option's value is a line of CSV.
std::string bind_mount_option(std::string_view source, std::string_view target, std::string_view more = {}) {
  const auto quoted = [](std::string_view key, std::string_view path) {
    std::string field = fmt::format("\"{}=", key);
    for (const char letter : path) {
      field.append(letter == '"' ? 2 : 1, letter);
    }
    return field + '"';
  };
  return fmt::format("--mount=type=bind,{},{}{}", quoted("source", source), quoted("target", target), more);
}

/// What all of a run's containers have in common.
Arguments container_options(const DockerDaemon& daemon, const ContainerPlan& plan) {
  Arguments options{"run", "--rm", "--init", "--network=host", "--log-driver=none", "--no-healthcheck"};
  options.push_back("--label=" + container_owner_label());
  options.push_back("--label=" + container_run_label(plan.scratch));

  // What a check writes must be ours to remove.
  options.push_back(daemon.is_rootless() ? "--user=0:0" : fmt::format("--user={}:{}", ::geteuid(), ::getegid()));
  options.push_back(bind_mount_option(plan.scratch, plan.scratch));
  for (const std::string& folder : plan.read_only) {
    options.push_back(bind_mount_option(folder, folder, ",readonly"));
  }

  if (struct stat socket{}; ::stat(daemon.socket().c_str(), &socket) == 0) {
    options.push_back(bind_mount_option(daemon.socket(), socket_in_container));
    if (!daemon.is_rootless()) {
      options.push_back(fmt::format("--group-add={}", socket.st_gid));
    }
  }
  return options;
}

bool steers_docker_client(std::string_view name) {
  return name == "PATH" || name == "HOME" || name == "DOCKER_HOST" || name == "DOCKER_CONTEXT" ||
         name == "DOCKER_CONFIG" || name == "DOCKER_CERT_PATH" || name == "DOCKER_API_VERSION" ||
         name.starts_with("DOCKER_TLS") || name.starts_with("LD_");
}

class ContainerProcess : public Process {
 public:
  ContainerProcess(Executor& local, Launch client, Launch removal)
      : local_(&local), client_(local.start(std::move(client))), removal_(std::move(removal)) {}

  asio::awaitable<std::variant<Chunk, Exit>> next() override {
    auto step = co_await client_->next();

    // A client that ends by itself has seen its container removed.
    const auto* exit = std::get_if<Exit>(&step);
    if (exit != nullptr && (stopped_ || exit->code > 128 || !exit->error.empty())) {
      const auto remover = local_->start(removal_);
      co_await exit_of(remover.get());
    }
    co_return step;
  }

  /// The client passes the signal on.
  void terminate() override {
    stopped_ = true;
    client_->terminate();
  }

  void kill() override {
    stopped_ = true;
    client_->kill();
  }

 private:
  Executor* local_;
  std::unique_ptr<Process> client_;
  Launch removal_;
  bool stopped_ = false;
};

class DockerExecutor : public Executor {
 public:
  DockerExecutor(DockerDaemon daemon, const ContainerPlan& plan, std::string image_id, std::shared_ptr<Executor> local)
      : daemon_(std::move(daemon)),
        scratch_(plan.scratch),
        options_(container_options(daemon_, plan)),
        image_id_(std::move(image_id)),
        cleaner_(container_cleaner(daemon_, scratch_)),
        local_(std::move(local)) {}

  ~DockerExecutor() override {
    remove_run_containers(daemon_, [this](const std::string& scratch) { return scratch == scratch_; });
  }

  std::unique_ptr<Process> start(Launch launch) override {
    const std::string name = fmt::format("{}-{}", file_name(scratch_), ++started_);
    const Environment variables = std::exchange(launch.env, daemon_.client_environment());

    Arguments arguments = options_;
    arguments.push_back("--name=" + name);
    arguments.push_back("--workdir=" + normal_path(join_path(launch.root, launch.dir)));
    arguments.push_back("--entrypoint=" + launch.argv.front());

    // Anyone can read a command line, so a value goes through the client's environment wherever it safely can.
    for (const auto& [variable, value] : variables) {
      if (steers_docker_client(variable)) {
        arguments.push_back(fmt::format("--env={}={}", variable, value));
      } else {
        arguments.push_back("--env=" + variable);
        launch.env[variable] = value;
      }
    }

    arguments.push_back(image_id_);
    arguments.insert(arguments.end(), launch.argv.begin() + 1, launch.argv.end());
    launch.argv = daemon_.command(arguments);
    launch.terminal = false;
    launch.leases.push_back(cleaner_.input());  // So that it waits until no client can start a container.

    Launch removal{.job = launch.job,
                   .argv = daemon_.command({"rm", "--force", "--volumes", name}),
                   .root = "/",
                   .env = daemon_.client_environment()};
    return std::make_unique<ContainerProcess>(*local_, std::move(launch), std::move(removal));
  }

 private:
  DockerDaemon daemon_;
  std::string scratch_;
  Arguments options_;
  std::string image_id_;
  Helper cleaner_;
  std::shared_ptr<Executor> local_;
  unsigned started_ = 0;
};

/// The caller's variables, with those that name this machine's paths left to the image.
Environment container_environment(Environment variables, const DockerDaemon& daemon, const ContainerPlan& plan) {
  std::erase_if(variables, [&](const auto& variable) {
    const auto names_it = [&](const std::string& pattern) { return name_matches(pattern, variable.first); };
    return variable.second.starts_with('/') && std::ranges::none_of(plan.pass_env, names_it);
  });

  for (const auto& [variable, folder] : {std::pair("HOME", "/home"), std::pair("TMPDIR", "/tmp")}) {
    variables[variable] = plan.scratch + folder;
    make_folders(variables[variable]);
  }
  variables["DOCKER_HOST"] =
      daemon.socket().empty() ? daemon.endpoint() : fmt::format("unix://{}", socket_in_container);
  return variables;
}

Arguments containers_of_runs(const DockerDaemon& daemon, const std::function<bool(const std::string&)>& is_over) {
  const ProgramResult listing = daemon.ask(
      {"ps", "--all", "--filter=label=" + container_owner_label(), R"(--format={{.ID}} {{.Label "assay.run"}})"});

  Arguments containers;
  for (const std::string_view line : split(listing.out, '\n')) {
    const std::size_t space = line.find(' ');
    if (is_over(std::string(line.substr(space + 1)))) {
      containers.emplace_back(line.substr(0, space));
    }
  }
  return containers;
}

}  // namespace

ExecutorSetup docker_setup(DockerDaemon daemon, const ContainerPlan& plan, ExecutorSetup local, const RunStep& run) {
  const DockerImage image = daemon.image(plan.image, run);

  ExecutorSetup setup{.environment = container_environment(std::move(local.environment), daemon, plan),
                      .platform = image.platform,
                      .toolchain = {"image " + image.id, "docker " + daemon.version()},
                      .has_local_programs = false};
  setup.environment["PATH"] = image.path;
  setup.executor = std::make_shared<DockerExecutor>(std::move(daemon), plan, image.id, std::move(local.executor));
  return setup;
}

void remove_run_containers(const DockerDaemon& daemon, const std::function<bool(const std::string& scratch)>& is_over) {
  try {
    // The daemon refuses to remove a container that it is already removing, and lists it until it has done so.
    for (int attempt = 0; attempt < 20; ++attempt) {
      Arguments arguments = containers_of_runs(daemon, is_over);
      if (arguments.empty()) {
        return;
      }

      arguments.insert(arguments.begin(), {"rm", "--force", "--volumes"});
      if (daemon.ask(arguments).code != 0) {
        std::this_thread::sleep_for(std::chrono::milliseconds(250));
      }
    }
  } catch (const Error& error) {
    diagnose("containers may be left for the next run to remove: {}", error.what());
  }
}

}  // namespace assay
