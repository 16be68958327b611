// What is taken out of the evidence: crawls and searches of `PATH`. And which words count.
#include "cache/rules/crawl.hpp"
#include "cache/rules/searches.hpp"
#include "cache/rules/words.hpp"
#include "jobs/tool_patterns.hpp"
#include "tests/cache/evidence_rig.hpp"

namespace assay::test {

TEST_CASE("a sibling's path stays only if it was used or mentioned") {
  const auto [file, mentioned, kept] = GENERATE(table<std::string, std::string, std::string>({
      {"dist/a: file looked", "", "."},
      {"dist/a: file looked", "a", ". dist dist/a"},
      {"dist/a: file looked asked", "", ". dist dist/a"},
      {"dist/a: file read", "", ". dist dist/a"},
  }));
  Evidence evidence = evidence_of({": folder lists=dist,src", "dist: folder lists=a", file});
  discount_crawl(evidence, {"/work/dist", "/work/dist/a"}, {mentioned});

  CHECK(paths_in(evidence) == kept);
  CHECK(evidence.touches.front().access.listing.value().size() == (kept == "." ? 1 : 2));
}

TEST_CASE("a look into .git counts unless the crawl looked at every file") {
  Evidence thorough = evidence_of({".git: folder lists=a,b", ".git/a: file looked", ".git/b: file looked"});
  discount_crawl(thorough, {}, {});
  CHECK(paths_in(thorough) == ".git");
  CHECK_FALSE(thorough.touches.front().access.listing);

  Evidence choosy = evidence_of({".git: folder lists=a,b", ".git/a: file looked"});
  discount_crawl(choosy, {}, {});
  CHECK(paths_in(choosy) == ".git .git/a");
}

TEST_CASE("a search of PATH stands for its misses") {
  Evidence evidence =
      evidence_of({"/a/cc: missing sought", "/b/cc: file run", "/a/none: missing sought", "/b/none: missing sought",
                   "/c/none: missing sought", "/a/probe: missing sought", "/c/direct: file run"});
  const Searches found = extract_searches(evidence, {.folders = {"/a", "/b", "/c"}});
  CHECK(paths_in(evidence) == "/a/probe /b/cc /c/direct");
  CHECK_FALSE(found.text_counts);
  REQUIRE(found.searches.size() == 2);

  CHECK(search_holds(found.searches[0], {{"/b/cc"}, {"/z/cc"}}));
  CHECK_FALSE(search_holds(found.searches[0], {{"/z/cc"}, {"/b/cc"}}));
  CHECK(search_holds(found.searches[1], {}));
  CHECK_FALSE(search_holds(found.searches[1], {{"/z/none"}}));
}

TEST_CASE("a variable is named by a word in capitals, or after $ or env") {
  const NameHashes names =
      variable_names_in("x = BASE_PATH + ${http_proxy} + process.env.npm_x + getenv(\"low\") + other");
  for (const char* name : {"BASE_PATH", "http_proxy", "npm_x", "low"}) {
    CHECK(is_named(names, name));
  }
  CHECK_FALSE((is_named(names, "other") || is_named(names, "BASE")));
  CHECK(variable_names_in(std::string_view("BASE_PATH\0", 10)).empty());

  CHECK(may_read_variables("src/a.ts"));
  CHECK_FALSE(
      (may_read_variables("README.md") || may_read_variables("node_modules/a/b.js") || may_read_variables("/etc/a")));
}

TEST_CASE("a file's name is found as a whole word, across pieces and colours") {
  FileNameSearch search({"dist", "a.js", "my notes.txt", "out"});
  for (const char* piece : {"\x1b[1;34mdi", "st\x1b[0m ./a.js. my notes.txt without"}) {
    search.feed(piece);
  }
  search.end_text();
  CHECK(search.found() == PathSet{"a.js", "dist", "my notes.txt"});
}

TEST_CASE("the table of tools names state, and not the installations or notes beside it") {
  const ToolState state([](std::string_view anchor) { return anchor == "$XDG_CACHE_HOME" ? "/home/.cache" : ""; });
  CHECK(state.holding("/home/.cache/go-build/00/a") == "/home/.cache/go-build");
  CHECK(state.holding("/work/app/__pycache__/a.pyc") == "/work/app/__pycache__");
  CHECK(state.holding("/home/.cache/pypoetry/virtualenvs/a").empty());
  CHECK(state.holding("/work/node_modules/.cache/app.tsbuildinfo").empty());
  CHECK(state.is_way("/home/.cache"));
}

TEST_CASE("Gradle's hashes and locks are state, and its dependencies and settings are not") {
  const ToolState state([](std::string_view anchor) { return anchor == "$GRADLE_USER_HOME" ? "/g" : ""; });
  CHECK(state.holding("/g/caches/9.3.1/fileHashes/fileHashes.bin") == "/g/caches/9.3.1");
  CHECK(state.holding("/g/caches/modules-2/modules-2.lock") == "/g/caches/modules-2/modules-2.lock");
  CHECK(state.holding("/g/caches/modules-2/files-2.1/junit/junit/4.13/junit.jar").empty());
  CHECK(state.holding("/g/gradle.properties").empty());
}

}  // namespace assay::test
