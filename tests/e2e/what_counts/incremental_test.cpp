// Jobs that build on their own earlier files.
#include "support/file_status.hpp"
#include "tests/e2e/what_counts/miss_reason.hpp"

namespace assay::test {
namespace {

/// As tsc does, it trusts its notes and never looks at its outputs.
constexpr const char* trusting_compiler =
    R"sh(mkdir -p dist; for f in src/*; do grep -qsF "$(cksum $f)" notes || cat $f > dist/${f#src/}; done; cksum src/* > notes)sh";

/// Later than all that has been built.
void edit_source(const Project& project, const std::string& name, const std::string& text) {
  const std::int64_t built = wall_clock_ns();
  wait_until("the clock of files to move on", [&] {
    project.write(name, text);
    return status_of(project.path(name)).modified_ns > built;
  });
}

void lay_out_make(const Project& project, const std::string& more_rules = "") {
  project.write("Makefile",
                "dist/all: dist/a dist/b\n\tcat dist/a dist/b > $@\n"
                "dist/%: src/%\n\tmkdir -p dist; cat header $< > $@\n" +
                    more_rules);
  for (const char* name : {"src/a", "src/b"}) {
    project.write(name, "1");
  }
  project.write("header", "h");
  project.configure_build("make -s");
}

}  // namespace

TEST_CASE("a compiler with notes gives a whole build after any edit, switch or clean") {
  const Project project;
  project.write(".gitignore", "dist\nnotes\n");
  project.write("src/b", "B");
  project.configure_build(trusting_compiler, GENERATE("true", "{outputs: [dist]}"));

  for (const char* change : {"printf 1 > src/a", "printf 2 > src/a", "rm -r dist", "printf 1 > src/a",
                             "rm -r dist notes", "printf 3 > src/a; rm -r dist"}) {
    project.sh(change);
    project.run();
    CHECK(project.sh("cat dist/*") == project.sh("cat src/*"));
  }
  CHECK(project.executions() == 3);
}

TEST_CASE("outputs are not emptied from under notes that the job does not own") {
  const Project project;
  project.write(".gitignore", "dist\nnotes\n");
  project.write("src/a", "1");
  project.write("src/b", "B");
  project.configure_build(trusting_compiler, "{outputs: [dist]}");
  project.sh(GENERATE(true, false) ? trusting_compiler : "true");

  for (const char* text : {"2", "3", "4", "2", "5"}) {
    project.write("src/a", text);
    project.sh(*text == '4' ? trusting_compiler : "true");
    project.run();
    CHECK(project.sh("cat dist/*") == project.sh("cat src/*"));
  }
}

TEST_CASE("an incremental result is whole, and inherits the inputs that its run did not open") {
  const Project project;
  lay_out_make(project);
  project.run();
  edit_source(project, "src/a", "2");
  project.run();

  project.remove("dist");
  CHECK(project.restored());
  CHECK(project.read("dist/all") == "h2h1");

  project.remove("dist");
  project.write("src/b", "3");
  CHECK_FALSE(project.restored());
}

TEST_CASE("a failed build in between does not spoil the inheritance") {
  const Project project;
  lay_out_make(project);
  project.configure_build("make -s && grep -qv broken dist/all");
  project.run();
  edit_source(project, "src/a", "broken");
  project.run({}, {.status = 1});
  edit_source(project, "src/a", "2");
  project.run();

  project.remove("dist");
  CHECK(project.restored());
}

TEST_CASE("a build that overlooked a change is not restored into a clean checkout") {
  const Project project;
  lay_out_make(project);
  project.run();

  // The Makefile forgets the header.
  edit_source(project, "header", "H");
  if (GENERATE(true, false)) {
    edit_source(project, "src/a", "2");
  }
  project.warm_up();
  CHECK_THAT(project.read("dist/all"), Contains("h1"));

  project.remove("dist");
  CHECK_FALSE(project.restored());
  CHECK_THAT(project.read("dist/all"), !Contains("h"));
}

TEST_CASE("a changed tool or installed file gives a clean build") {
  const std::string file = GENERATE("~/bin/cat", "node_modules/header");
  const Project project;
  lay_out_make(project);
  project.sh("mkdir node_modules; mv header node_modules; ln -s node_modules/header header");
  project.run();

  project.sh(fmt::format("printf '#!/bin/sh\\necho new' > {0}; chmod +x {0}", file));
  project.run();
  CHECK_THAT(project.read("dist/all"), Contains("new"));
}

TEST_CASE("a removed source takes its output along on the next hit") {
  const Project project;
  project.write("src/a");
  project.write("src/b");
  project.configure_build("test -d dist; mkdir -p dist; for f in src/*; do cat $f > dist/${f#src/}; done");
  project.run();

  project.remove("src/b");
  project.warm_up();
  CHECK(project.sh("ls dist") == "a");
}

TEST_CASE("appending to an own file is never taken as done") {
  const Project project;
  project.configure_build("mkdir -p dist; cat word >> dist/journal");
  for (const char* word : {"a", "b"}) {
    project.write("word", word);
    project.run();
  }

  project.remove("dist");
  project.run();
  CHECK(project.read("dist/journal") == "b");
}

}  // namespace assay::test
