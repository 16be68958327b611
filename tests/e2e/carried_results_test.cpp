// `assay cache export` and `import`, between runners that share nothing else.
#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

constexpr const char* two_carried_jobs = R"(
  jobs:
    one:
      run: tally one; mkdir -p dist/one; cp src/a.txt dist/one; seq 50000 | tee dist/one/large; ln -s a.txt dist/one/l
      cache: {outputs: [dist/one]}
    two: {run: tally two; cat src/a.txt > two.txt, cache: true}
)";

/// Moves the workspace to a new checkout with an empty cache.
void become_another_runner(const Project& project) {
  project.sh("rm -rf .assay dist two.txt ../elsewhere; cp -a . ../elsewhere");
}

int entries_in_cache(const Project& project) {
  return project.assay({"cache", "stats", "--format", "json"}).json()["entries"].get<int>();
}

}  // namespace

TEST_CASE("The bundles of two shards add up, and hit in another checkout only where its files match") {
  Project project;
  project.write("src/a.txt", "A");
  project.configure(two_carried_jobs);
  for (const std::string job : {"one", "two"}) {
    project.run({job});
    CHECK(project.assay({"cache", "export", "../out/" + job, "--format", "json"}).json()["entries"] == 1);
  }
  CHECK(project.assay({"cache", "export", "--all", "../out/all", "--format", "json"}).json()["entries"] == 2);
  CHECK(project.sh("ls -A ../out") == "all\none\ntwo");

  become_another_runner(project);
  const With elsewhere{.folder = "../elsewhere"};
  CHECK(
      project.assay({"cache", "import", "../out/one", "../out/two", "--format", "json"}, elsewhere).json()["entries"] ==
      2);
  CHECK(project.restored("one", elsewhere));
  CHECK(project.restored("two", elsewhere));
  project.sh("seq 50000 | cmp - dist/one/large && cmp dist/one/l two.txt", elsewhere);
  CHECK(project.assay({"logs", "one"}, elsewhere).out == project.read("../elsewhere/dist/one/large"));

  project.write("../elsewhere/src/a.txt", "B");
  CHECK_FALSE(project.restored("two", elsewhere));
}

TEST_CASE("With a key, only bundles signed with it are imported, and one refusal stops them all") {
  Project project;
  project.configure_build("test -z \"$ASSAY_CACHE_KEY\"", "{pass_env: ['*']}");
  const Variables ours{{"ASSAY_CACHE_KEY", "ours"}};
  project.run({}, {.env = ours});
  project.assay({"cache", "export", "../ours"}, {.env = ours});
  project.assay({"cache", "export", "../theirs"}, {.env = {{"ASSAY_CACHE_KEY", "theirs"}}});
  project.assay({"cache", "export", "../unsigned"});
  project.remove(".assay");

  const auto refusal_of = [&](const std::string& bundle) {
    return project.assay({"cache", "import", "../ours", bundle}, {.status = 1, .env = ours}).err;
  };
  CHECK_THAT(refusal_of("../theirs"), Contains("../theirs") && Contains("not signed with this ASSAY_CACHE_KEY"));
  CHECK_THAT(refusal_of("../unsigned"), Contains("it is not signed"));
  CHECK_THAT(refusal_of("../absent"), Contains("No such file"));
  CHECK_THAT(project.assay({"cache", "import", "../unsigned"}, {.status = 2, .env = {{"ASSAY_CACHE_KEY", ""}}}).err,
             Contains("empty"));
  CHECK(entries_in_cache(project) == 0);

  CHECK_THAT(project.assay({"cache", "import", "../ours"}).err, Contains("signature not checked"));
  CHECK_THAT(project.assay({"cache", "import", "../ours"}, {.env = ours}).err, Contains("signature checked"));
  CHECK(entries_in_cache(project) == 1);
}

TEST_CASE("A bundle goes through a pipe, and an export that fails leaves the old file") {
  Project project;
  project.write("src/a.txt", "A");
  project.configure(two_carried_jobs);
  project.env()["ASSAY"] = assay_binary();
  CHECK_THAT(project.assay({"cache", "export", "../bundle"}).err, Contains("0 entries"));
  CHECK_FALSE(project.exists(".assay"));
  project.run();

  const std::string before = project.read("../bundle");
  project.sh(R"(ulimit -f 8; "$ASSAY" cache export ../bundle)", {.status = 1});
  CHECK(project.read("../bundle") == before);

  become_another_runner(project);
  project.assay({"cache", "import", "../bundle"});
  project.run();
  project.sh(R"("$ASSAY" cache export - | (cd ../elsewhere && "$ASSAY" cache import -))");
  CHECK(project.restored("one", {.folder = "../elsewhere"}));
}

}  // namespace assay::test
