// Takes each sample from `assay init` through an ordinary day, and prints a line of the table in docs/toolchains.md.
// `ASSAY_MATRIX` is a regular expression that selects samples by title. Without it, a quick share runs.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <regex>

#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/e2e/toolchains/runner.hpp"

namespace assay::test {
namespace {

constexpr const char* quick_share = "jest / pnpm|two packages / Yarn 1|ruff / uv|^cargo|^make";

/// The steps of a day. Each returns the text of its cell.
class OrdinaryDay {
 public:
  explicit OrdinaryDay(const Sample& sample) : sample_(sample), runner_(sample) {
    runner_.shell("assay init");
    runner_.commit();

    const Finished first = runner_.run();
    INFO(runner_.shell("cat assay.yml").out << first.err);
    REQUIRE(first.status == 0);
    for (const Tool& tool : sample_.tools) {
      REQUIRE(first.job(tool.job)["state"] == "passed");
    }
    clean_outputs_ = outputs();
  }

  std::string second_run() const { return cell(all_restored("the second run")); }

  std::string empty_commit() const {
    runner_.commit();
    return cell(all_restored("after an empty commit"));
  }

  /// The other state is recorded from a script, so that results cross in both directions.
  std::string edit_and_back() const {
    bool repeated = false;
    {
      const TemporaryEdit edit(runner_, sample_.harmless);
      CHECK_FALSE(causes_of_running(runner_.shell(starts().back())).empty());
      repeated = is_empty(causes_of_running(runner_.run()), "the second run after an edit");
    }
    return cell(all_restored("after an edit and its reversal") && repeated);
  }

  std::string git_clean() const {
    runner_.shell("git clean -qxdff");
    runner_.install();
    return cell(all_restored("after git clean"));
  }

  std::string new_runner() {
    runner_.start_anew();
    return cell(all_restored("on a new runner"));
  }

  std::string another_path() {
    runner_.start_anew("elsewhere");
    Variables causes = causes_of_running(runner_.shell(starts().front()));
    if (causes.empty()) {
      return cell(is_as_when_clean(outputs()) && is_as_when_clean(real_outputs()));
    }

    if (sample_.installer.installs_by_path) {
      return "installed elsewhere";
    }
    for (const Tool& tool : sample_.tools) {
      if (causes.contains(tool.job) && holds_path(tool.holds_path)) {
        causes.erase(tool.job);
      }
    }
    return is_empty(causes, "at another path") ? "holds the path" : cell(false);
  }

  std::string fails_after(Edit Tool::* kind) const {
    bool failed = true;
    for (const Tool& tool : sample_.tools) {
      failed = ((tool.*kind).file.empty() || fails_after(tool, tool.*kind)) && failed;
    }
    return cell(failed);
  }

 private:
  static std::string cell(bool holds) { return holds ? "yes" : "NO"; }

  static bool is_empty(const Variables& causes, const std::string& moment) {
    for (const auto& [job, cause] : causes) {
      FAIL_CHECK(moment << ", " << job << " ran: " << cause);
    }
    return causes.empty();
  }

  /// By job, for those that were not restored.
  static Variables causes_of_running(const Finished& run) {
    const Json report = run.json();
    Variables causes;
    for (const Json& job : report["jobs"]) {
      if (job["restored"] == false) {
        causes[job["name"]] = job["cache"]["reason"].dump();
      }
    }
    return causes;
  }

  [[nodiscard]] Words starts() const {
    Words commands{"assay run --format json"};
    if (!sample_.installer.run_script.empty()) {
      commands.push_back(sample_.installer.run_script);
    }
    return commands;
  }

  [[nodiscard]] std::string outputs() const {
    if (sample_.outputs.empty()) {
      return {};
    }
    return runner_.shell(fmt::format("find {} -type f | sort | xargs -r -d '\\n' sha256sum", sample_.outputs)).out;
  }

  /// What the tools make here from a clean checkout.
  [[nodiscard]] std::string real_outputs() const {
    if (!sample_.outputs.empty()) {
      runner_.shell(fmt::format("rm -r {}; git ls-files -o '*.tsbuildinfo' | xargs rm -f", sample_.outputs));
      runner_.shell("assay run --no-cache");
    }
    return outputs();
  }

  [[nodiscard]] bool holds_path(const std::string& file) const {
    return !file.empty() &&
           runner_.shell(fmt::format("grep -qsF {} {}", shell_quote(runner_.root()), file), any_status).status == 0;
  }

  [[nodiscard]] bool is_as_when_clean(const std::string& found) const {
    CHECK(found == clean_outputs_);
    return found == clean_outputs_;
  }

  [[nodiscard]] bool all_restored(const std::string& moment) const {
    bool held = true;
    for (const std::string& start : starts()) {
      const Variables causes = causes_of_running(runner_.shell(start));
      held = is_empty(causes, fmt::format("{}, by `{}`", moment, start)) && is_as_when_clean(outputs()) && held;
    }
    return held;
  }

  /// The job passes again afterwards, so it was this edit that made it fail.
  [[nodiscard]] bool fails_after(const Tool& tool, const Edit& breaking) const {
    INFO(tool.name << " after an edit to " << breaking.file);
    bool failed = false;
    {
      const TemporaryEdit edit(runner_, breaking);
      const Finished run = runner_.run(shell_quote(tool.job));
      INFO(run.err);

      failed = run.status == 1;
      CHECK(failed);
    }

    const Finished mended = runner_.run(shell_quote(tool.job));
    INFO(mended.err);
    CHECK(mended.status == 0);
    return failed && mended.status == 0;
  }

  Sample sample_;
  Runner runner_;
  std::string clean_outputs_;
};

std::vector<Sample> selected_samples() {
  Variables outer = own_environment();
  const std::regex wanted(outer.contains("ASSAY_MATRIX") ? outer["ASSAY_MATRIX"] : quick_share);

  std::vector<Sample> samples;
  for (const std::vector<Sample>& group : {node_samples(), python_samples(), compiled_samples()}) {
    std::ranges::copy_if(group, std::back_inserter(samples),
                         [&](const Sample& sample) { return std::regex_search(sample.title(), wanted); });
  }
  return samples;
}

}  // namespace

TEST_CASE("real toolchains are restored through an ordinary day, and fail when they are broken") {
  const Sample sample = GENERATE(from_range(selected_samples()));
  INFO(sample.title());
  OrdinaryDay day(sample);

  const Words before{day.second_run(), day.empty_commit(), day.edit_and_back(), day.git_clean()};
  const Words broken{day.fails_after(&Tool::source), day.fails_after(&Tool::dependency),
                     day.fails_after(&Tool::itself)};
  const Words moved{day.new_runner(), day.another_path()};

  std::string line = "| " + sample.title();
  for (const Words& cells : {before, moved, broken}) {
    for (const std::string& text : cells) {
      line += " | " + text;
    }
  }
  std::cout << line << " |\n" << std::flush;
}

}  // namespace assay::test
