// A seeded property test: under random changes to a random workspace, a cached run is equal to running every command
// afresh in files, output and status. The oracle is a plain shell script in a copy of the workspace, which never
// deletes a file that its commands do not; so no file that the user made may be lost either.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <random>

#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/harness/project.hpp"
#include "tests/harness/soak.hpp"

namespace assay::test {
namespace {

// Few names and contents, so that earlier states come round again and there is something to hit.
constexpr std::array random_paths{"src/a", "src/b", "src/d", "src/d/a", "src/d/b", "src/e", "src/e/a", "src/d/e/a"};

constexpr std::array random_targets{"a", "b", "d", "e", "d/a", "../src/a", "e/a"};

/// {0} and {1} are paths, {2} is the job's output folder, and {3} that of a need.
constexpr std::array random_commands{
    "cat {0} {1} || true",
    "test -e {0} && echo there || echo absent",
    "test -x {0} && echo runs || echo inert",
    "ls -1 {0} || true",
    "readlink {0} || true",
    "! grep -qs 2 {0}",
    "find src -printf '%p %y %m %l\\n' | sort",
    "cat src/*/* | cksum",
    "mkdir -p {2}; cat {0} {1} > {2}/joined || true",
    "rm -rf {2}; mkdir -p {2}; cp -R {0} {2}/copy || true",
    "rm -rf {2}; mkdir -p {2}.new/deep; ls -R src > {2}.new/deep/list; ln -s deep {2}.new/link; mv {2}.new {2}",
    "mkdir -p {2}; for f in src/a src/b; do if [ -f $f ]; then cat $f > {2}/${{f#src/}}; else rm -f {2}/${{f#src/}}; "
    "fi; done",
    "find {3} -type f | sort | xargs -r cksum",
    "mkdir -p {2}; cat {3}/* {0} > {2}/linked || true",
    "cat ~/.cache/model || true",
    "ls -1 src | grep -v tmp",
    "find . -name '*.none' ! -path './.*' | wc -l",
    // An incremental compiler, with its notes beside its outputs.
    "mkdir -p {2}; for f in a b; do sum=$(cat src/$f | cksum); "
    "grep -qx \"$f:$sum $(cksum < {2}/$f)\" {2}.$f || cat src/$f > {2}/$f; "
    "echo \"$f:$sum $(cksum < {2}/$f)\" > {2}.$f; done",
};

/// {0} and {1} are paths, {2} is a digit, {3} is some job's output folder, and {4} a link's target.
/// A change that cannot be made is none.
constexpr std::array random_changes{
    "echo {2} > {0}",
    "echo {2} > {0}",
    "touch -r {0} ../time && echo {2} > {0} && touch -r ../time {0}",
    "touch {0}",
    "mv -T {0} {1}",
    "rm -rf {0}",
    "rm -f {0}; mkdir -p {0}",
    "chmod 755 {0}",
    "test -f {0} && chmod 6{2}{2} {0}",
    "rm -rf {0}; ln -s {4} {0}",
    "rm -rf {3}",
    "find {3} -type f | head -1 | xargs -r rm",
    "find {3} -type f | head -1 | xargs -r sed -i 1i{2}",
    "mkdir -p {3}; echo {2} > $(find {3} -type d | tail -1)/by-hand",
    "echo x{2} > src/draft",
    "mkdir -p ~/.cache; echo {2} > ~/.cache/model",
    "rm -f ~/.cache/model",
    "touch src/{2}.tmp",
    "rm -f src/*.tmp",
    "rm -rf ../saved; cp -a src ../saved",
    "test -d ../saved && rm -rf src && cp -a ../saved src",
};

class RandomWorkspace {
 public:
  explicit RandomWorkspace(unsigned seed) : chance_(seed) {
    project_.write(".gitignore", "out\n");
    project_.sh("mkdir -p out src/d; echo 0 > src/a; echo 1 > src/d/a");

    if (seed % 4 == 0) {
      project_.remove(".git");
    }

    Json jobs;
    if (seed % 3 == 0) {
      jobs["format"] = make_formatter();
    }
    for (unsigned index = 0; index < job_count; ++index) {
      jobs[fmt::format("j{}", index)] = make_job(index);
    }
    project_.write("assay.json", Json{{"jobs", jobs}}.dump(1));
  }

  void step() {
    const std::string change =
        fmt::format(fmt::runtime(pick(random_changes)), pick(random_paths), pick(random_paths), chance_() % 3,
                    fmt::format("out/j{}", chance_() % job_count), pick(random_targets));
    INFO(project_.read("assay.json") << "\nafter: " << change);

    const std::string expected = project_.sh(fmt::format(
        "({}) 2>/dev/null; rm -rf ../plain; mkdir ../plain; cp -a src out ../plain; cd ../plain; status=0\n{}"
        "echo status $status; {}",
        change, oracle_, list_files));

    const Finished run = project_.assay({"run", "--output", "raw"}, {.status = any_status});
    const std::string found = fmt::format("{}status {}\n{}", run.out, run.status, project_.sh(list_files));
    INFO(run.err);
    CHECK(project_.sh("cd ../plain; find . -name by-hand -o -name draft | xargs -rI@ test -e ../work/@; echo $?") ==
          "0");
    REQUIRE(sorted_lines(found) == sorted_lines(expected));
  }

  [[nodiscard]] std::size_t hits() const {
    return project_.assay({"cache", "stats", "--format", "json"}).json()["hits"];
  }

 private:
  static constexpr unsigned job_count = 5;
  static constexpr const char* list_files = R"(find src out -printf '%p %y %m %l\n' -type f -exec cksum {} +)";

  const char* pick(const auto& choices) { return choices.at(chance_() % choices.size()); }

  /// Every other job needs it.
  Json make_formatter() {
    const std::string script = "test ! -f src/draft || sed -i s/x/X/ src/draft";
    oracle_ += script + '\n';
    has_formatter_ = true;
    return {{"run", script}, {"cache", {{"outputs", {"src/draft"}}}}};
  }

  Json make_job(unsigned index) {
    const std::string own = fmt::format("out/j{}", index);
    const unsigned need = index == 0 ? 0 : chance_() % index;
    const bool has_need = index > 0 && chance_() % 3 > 0;
    const std::string command = fmt::format(fmt::runtime(pick(random_commands)), pick(random_paths), pick(random_paths),
                                            own, has_need ? fmt::format("out/j{}", need) : "src/d");

    // Whole lines that carry the job's name, so that the order of the jobs does not matter.
    const std::string script = fmt::format(
        "text=$({}) 2>/dev/null; status=$?; echo \"$text\" | sed 's/^/j{} /'; exit $status", command, index);
    Json job{{"run", script}, {"cache", Json::object()}};

    if (chance_() % 2 == 0) {
      job["cache"]["outputs"] = {own};
    }
    if (command.find("grep -v tmp") != std::string::npos && chance_() % 2 == 0) {
      job["cache"]["ignore"] = {"src/*.tmp"};
    }
    if (chance_() % 3 == 0) {
      job["locks"] = {"one"};
    }
    if (chance_() % 2 == 0) {
      job["cache"]["inputs"] = {pick(random_paths)};  // Most likely the wrong one.
    }
    if (has_need) {
      job["needs"].push_back(fmt::format("j{}", need));
    }
    if (has_formatter_) {
      job["needs"].push_back("format");
    }

    oracle_ += fmt::format("if {}; then sh -c {} && passed{}=yes || status=1; fi\n",
                           has_need ? fmt::format("[ \"$passed{}\" ]", need) : "true", shell_quote(script), index);
    return job;
  }

  static std::string sorted_lines(std::string_view text) {
    std::vector<std::string_view> lines = split(text, '\n');
    std::ranges::sort(lines);
    return fmt::format("{}", fmt::join(lines, "\n"));
  }

  std::mt19937 chance_;
  Project project_;
  std::string oracle_;
  bool has_formatter_ = false;
};

}  // namespace

TEST_CASE("a cached run equals an uncached one under random changes") {
  const unsigned workspaces = quick_or_soak(4U, 250U);
  const unsigned steps = quick_or_soak(20U, 40U);
  std::size_t restored = 0;

  for (unsigned seed = 1; seed <= workspaces; ++seed) {
    RandomWorkspace workspace(seed);
    for (unsigned step = 0; step < steps; ++step) {
      INFO("seed " << seed << ", step " << step);
      workspace.step();
    }
    restored += workspace.hits();
  }

  WARN(workspaces * steps << " steps, " << restored << " jobs restored");
  CHECK(restored > std::size_t(workspaces) * steps);
}

}  // namespace assay::test
