// Proposes the usual jobs of CMake, Cargo, Go, Python, Maven and Gradle projects.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "jobs/init/from_makefile.hpp"
#include "jobs/init/project_files.hpp"
#include "jobs/job_names.hpp"

namespace assay {
namespace {

ProposedJob cached_job(std::string name, std::string run, std::vector<std::string> problems = {}) {
  return {.name = std::move(name),
          .run = std::move(run),
          .cached = true,
          .problems = std::move(problems),
          .harmless = true};
}

std::vector<ProposedJob> cmake_jobs(const ProjectFiles& files) {
  const char* ignoring = files.says(".gitignore", "build") ? "" : "echo '*' > build/.gitignore && ";
  std::vector jobs{cached_job("build", fmt::format("cmake -S . -B build && {}cmake --build build", ignoring), {"gcc"})};
  if (files.says("CMakeLists.txt", "enable_testing") || files.says("CMakeLists.txt", "(ctest)")) {
    jobs.emplace_back(cached_job("test", "ctest --test-dir build --output-on-failure")).needs = {"build"};
  }
  return jobs;
}

/// The build makes `target`. The compiler opens all that lies beside a library, so Clippy gets a folder of its own.
std::vector<ProposedJob> cargo_jobs(const ProjectFiles& files) {
  const std::string scope = files.says("Cargo.toml", "[workspace]") ? " --workspace" : "";
  std::vector jobs{cached_job("build", "cargo build" + scope, {"cargo"}),
                   cached_job("test", "cargo test" + scope, {"cargo"}),
                   cached_job("lint", "cargo clippy --target-dir target/clippy" + scope, {"cargo"})};
  jobs[1].needs = jobs[2].needs = {"build"};
  jobs.back().harmless = files.has("clippy.toml .clippy.toml") || files.says("Cargo.toml", "lints.clippy");
  return jobs;
}

std::vector<ProposedJob> go_jobs() {
  std::vector jobs{cached_job("build", "go build -buildvcs=false -o /dev/null ./...", {"go"}),
                   cached_job("test", "go test ./...", {"go"}), cached_job("lint", "go vet ./...", {"go"})};
  jobs.back().harmless = false;
  return jobs;
}

std::string python_launcher(const ProjectFiles& files) {
  if (files.has("uv.lock poetry.lock")) {
    return files.has("uv.lock") ? "uv run " : "poetry run ";
  }
  return files.has(".venv/bin/python3") && std::getenv("VIRTUAL_ENV") == nullptr ? ".venv/bin/" : "";
}

std::vector<ProposedJob> python_jobs(const ProjectFiles& files) {
  constexpr std::string_view settings = "pyproject.toml setup.cfg requirements.txt requirements-dev.txt";
  const std::string launcher = python_launcher(files);
  std::vector<ProposedJob> jobs;

  if (files.says(settings, "ruff") || files.has("ruff.toml .ruff.toml")) {
    jobs.push_back(cached_job("lint", launcher + "ruff check --no-fix", {"ruff"}));
  }
  if (files.says(settings, "mypy") || files.has("mypy.ini .mypy.ini")) {
    const auto says = [&](std::string_view text) {
      return files.says("pyproject.toml setup.cfg mypy.ini .mypy.ini", text);
    };
    const bool names_its_files = says("mypy]") && says("\nfiles =");
    const char* folder = files.has("src") ? " src" : " .";
    jobs.push_back(cached_job("typecheck", launcher + "mypy" + (names_its_files ? "" : folder), {"mypy"}));
  }

  if (files.says(settings, "pytest") || files.says("tox.ini", "pytest") ||
      files.has("pytest.ini conftest.py tests/conftest.py")) {
    jobs.push_back(cached_job("test", launcher + "python3 -m pytest -q", {"pytest"}));
  } else if (const std::string folder = files.has("tests") ? "tests" : "test"; files.has(folder)) {
    // Tests that are a package may import their neighbours by relative names.
    const char* top = files.has(folder + "/__init__.py") ? " -t ." : "";
    jobs.push_back(
        cached_job("test", fmt::format("{}python3 -m unittest discover -s {}{}", launcher, folder, top), {"python"}));
  }
  return jobs;
}

/// One command builds and tests, since a second would do most of its work again. A daemon's work could not be observed.
std::vector<ProposedJob> java_jobs(const ProjectFiles& files, bool is_maven) {
  const char* maven = files.has("mvnw") ? "./mvnw --batch-mode verify" : "mvn --batch-mode verify";
  const char* gradle = files.has("gradlew") ? "./gradlew --no-daemon build" : "gradle --no-daemon build";
  return {cached_job("build", is_maven ? maven : gradle, {"javac"})};
}

/// Where another toolchain has taken a name, these become `cargo:build` and so on.
void add_toolchain_jobs(std::vector<ProposedJob> jobs, const std::string& toolchain, Proposal& proposal) {
  const auto is_taken = [&](const ProposedJob& job) {
    const auto same_name = [&](const ProposedJob& other) { return bare_name(other.name) == job.name; };
    return std::ranges::any_of(proposal.jobs, same_name) || std::ranges::any_of(proposal.templates, same_name);
  };
  const std::string prefix = std::ranges::any_of(jobs, is_taken) ? toolchain + ':' : "";

  for (ProposedJob& job : jobs) {
    job.name.insert(0, prefix);
    std::ranges::for_each(job.needs, [&](std::string& need) { need.insert(0, prefix); });
    if (job.harmless) {
      proposal.defaults.push_back(job.name);
    }
    proposal.jobs.push_back(std::move(job));
  }
}

}  // namespace

void propose_toolchains(const std::string& root, Proposal& proposal) {
  const ProjectFiles files(root);

  const auto add = [&](std::vector<ProposedJob> jobs, const std::string& toolchain, std::string_view folder = {}) {
    if (!folder.empty() && !files.says(".gitignore", folder)) {
      proposal.note(".gitignore should name ", folder, ": a build folder that git does not ignore is seldom restored");
    }
    add_toolchain_jobs(std::move(jobs), toolchain, proposal);
  };

  if (files.has("CMakeLists.txt")) {
    add(cmake_jobs(files), "cmake");
  }
  if (files.has("CMakePresets.json")) {
    proposal.note("CMakePresets.json: the jobs use no preset");
  }
  if (files.has("Cargo.toml")) {
    add(cargo_jobs(files), "cargo", "target");
  }
  if (files.has("go.mod")) {
    add(go_jobs(), "go");
  }
  if (files.has("pyproject.toml setup.py setup.cfg requirements.txt")) {
    add(python_jobs(files), "python");
    proposal.note("any Python tool but ruff, mypy, pytest and unittest");
  }
  if (files.has("pom.xml")) {
    add(java_jobs(files, true), "maven", "target");
  } else if (files.has("build.gradle build.gradle.kts settings.gradle settings.gradle.kts")) {
    add(java_jobs(files, false), "gradle", "build");
  }

  // Beside another toolchain, a Makefile mostly starts that one.
  const std::string makefile =
      files.text_of(files.has("GNUmakefile") ? "GNUmakefile" : "Makefile") + files.text_of("makefile");
  if (proposal.defaults.empty() && !makefile.empty()) {
    add(make_jobs(makefile), "make");
  } else if (!makefile.empty()) {
    proposal.note("Makefile was not read; add its tasks by hand");
  }
}

}  // namespace assay
