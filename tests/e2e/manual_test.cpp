// The examples in the README and the manual, as they are printed there.
#include <algorithm>
#include <filesystem>

#include "support/paths.hpp"
#include "support/text.hpp"
#include "support/text_search.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

Words fenced_blocks(const std::string& page, const std::string& language) {
  const std::string text = read_file(join_path(source_folder(), page));
  const std::string opening = "```" + language + '\n';
  Words blocks;
  for (auto at = text.find(opening); at != std::string::npos; at = text.find(opening, at)) {
    at += opening.size();
    blocks.push_back(text.substr(at, text.find("```", at) - at));
  }
  return blocks;
}

/// Not a CI workflow, or a few keys of a job.
bool is_whole_configuration(const std::string& example) {
  const auto has_line = [&](const std::string& start) {
    return ('\n' + example).find('\n' + start) != std::string::npos;
  };
  const bool is_workflow = example.find(" steps:") != std::string::npos;
  return !is_workflow && (has_line("jobs:") || has_line("packages:") || has_line("profiles:") || has_line("cache:"));
}

/// The monorepo that the examples speak of, with tools that pass.
void lay_out_manual_workspace(const Project& project) {
  const std::string scripts = R"("scripts": {"build": "tsc", "test": "jest", "lint": "eslint", "dev": "vite"})";
  project.write("package.json", R"({"workspaces": ["packages/*"], )" + scripts + "}");
  project.write("packages/web/package.json", R"({"dependencies": {"core": "*"}, )" + scripts + "}");
  project.write("packages/core/package.json", "{" + scripts + "}");

  for (const char* tool : {"eslint", "jest", "node", "npm", "tsc"}) {
    project.write(project.home() + "/bin/" + tool, "#!/bin/sh\n", 0755);
  }
  std::filesystem::create_symlink(assay_binary(), project.home() + "/bin/assay");
}

/// What never ends has tests of its own. Here, only its options are looked up.
void try_manual_command(const Project& project, const std::string& line) {
  CAPTURE(line);
  if (!contains(line, "assay serve") && !contains(line, "--watch")) {
    project.sh(line);
    return;
  }

  const std::vector<std::string_view> words = split(line, ' ');
  const std::string help = project.assay({std::string(words.at(1)), "--help"}).out;
  CHECK(std::ranges::all_of(words, [&](auto word) { return !word.starts_with("--") || contains(help, word); }));
}

}  // namespace

TEST_CASE("every configuration in the README and the manual loads") {
  const Project project;
  lay_out_manual_workspace(project);

  std::size_t loaded = 0;
  for (const std::string& pages : {source_folder(), join_path(source_folder(), "docs")}) {
    for (const auto& page : std::filesystem::directory_iterator(pages)) {
      CAPTURE(page.path());
      for (const std::string& example :
           page.path().extension() == ".md" ? fenced_blocks(page.path(), "yaml") : Words()) {
        if (is_whole_configuration(example)) {
          project.configure(example);
          project.assay({"list"});
          ++loaded;
        }
      }
    }
  }
  CHECK(loaded >= 5);
}

TEST_CASE("the commands in the README and the manual pass, in the order given") {
  const std::string page =
      GENERATE("README.md", "docs/start.md", "docs/cache.md", "docs/bench.md", "docs/ci.md", "docs/monorepos.md",
               "docs/selection.md", "docs/serve.md", "docs/turborepo.md", "docs/verify.md");
  CAPTURE(page);
  const Project project;
  lay_out_manual_workspace(project);

  // A page with no configuration of its own means the README's jobs, and the manual's profile.
  const Words own = fenced_blocks(page, "yaml");
  if (!own.empty()) {
    project.configure(own.front());
  } else if (page != "docs/turborepo.md") {
    const Words examples = fenced_blocks("docs/configuration.md", "yaml");
    const auto profile = std::ranges::find_if(examples, [](const auto& text) { return text.starts_with("profiles:"); });
    REQUIRE(profile != examples.end());
    project.configure(fenced_blocks("README.md", "yaml").front() + *profile);
  }
  project.git({"update-ref", "refs/remotes/origin/main", project.commit()});

  std::size_t tried = 0;
  for (const std::string& block : fenced_blocks(page, "sh")) {
    for (const std::string_view line : split(block, '\n')) {
      if (line.starts_with("assay ") || contains(line, "&& assay ")) {
        try_manual_command(project, std::string(line));
        ++tried;
      }
    }
  }
  CHECK(tried > 0);
}

}  // namespace assay::test
