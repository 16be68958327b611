// Globs: what they match, where a walk has to look, and what they refuse.
#include "jobs/glob.hpp"

#include <fnmatch.h>

#include <random>

#include "jobs/wildcards.hpp"
#include "support/paths.hpp"
#include "tests/harness/catch.hpp"

namespace assay::test {
namespace {

std::string random_pieces(std::mt19937& random, const std::vector<std::string>& pieces, std::string_view between) {
  std::string text = pieces[random() % pieces.size()];
  for (auto more = random() % 5; more > 0; --more) {
    text += std::string(between) + pieces[random() % pieces.size()];
  }
  return text;
}

std::string repeated_piece(std::string_view piece, int count) {
  std::string text;
  while (count-- > 0) {
    text += piece;
  }
  return text;
}

}  // namespace

TEST_CASE("a glob covers what it matches and all below") {
  const auto [text, path, covered] = GENERATE(table<std::string, std::string, bool>({
      {"src", "src/a/b.c", true},
      {"src", "src2/a", false},
      {"./src/", "src", true},
      {"src/**", "src", true},
      {"src/*", "src", false},
      {"src/*", "src/.hidden/x", true},
      {"*.c", "a/b.c", false},
      {"**/*.c", "b.c", true},
      {"**/*.c", "a/.b/c.c", true},
      {"**/*.c", "a/b.cc", false},
      {"a/**/b/c", "a/b/b/c", true},
      {"a/**/b/c", "a/b/x/c", false},
      {"*.{c,h{,pp}}", "x.hpp", true},
      {"{a/b,c}/d", "a/b/d", true},
      {"{{name}}/x", "{{name}}/x", true},
      {"caf?", "café", true},
      {"[à-ü]", "é", true},
      {"[!a-c]x", "bx", false},
      {"[]x]", "]", true},
      {"a\\*", "ab", false},
      {"a\\*", "a*", true},
      {"app/[id]/*", "app/[id]/p", true},
      {"[[...slug]]", "[[...slug]]", true},
      {"*", "\xff\xfe", true},
      {"**", "../x", false},
      {"*", "..", false},
      {"**", "/etc/passwd", false},
      {"../*", "../x", true},
      {"../**", "../../x", false},
      {"/usr/*/x", "/usr/lib/x", true},
  }));
  CAPTURE(text, path);
  CHECK(Glob(text, "").covers(path) == covered);
}

TEST_CASE("a glob's folder is literal, and its bases are normal") {
  CHECK(Glob("*.ts", "app/[id]").covers("app/[id]/a.ts"));
  CHECK_FALSE(Glob("*.ts", "app/[id]").covers("app/i/a.ts"));
  CHECK(Glob("../{x,y/z}/*.c", "a/b").bases() == std::vector<std::string>{"a/x", "a/y/z"});
  CHECK(Glob("../../../x", "a").bases() == std::vector<std::string>{"../../x"});
  CHECK(Glob("!*.{c,h}", "").bases() == std::vector<std::string>{""});
}

TEST_CASE("an exclusion wins wherever it stands, and prunes the walk") {
  GlobSet globs;
  for (const char* text : {"!**/*.md", "src/**", "!src/vendor", "doc/*/index"}) {
    globs.add(Glob(text, ""));
  }

  CHECK(globs.covers("src/a.c"));
  CHECK_FALSE(globs.covers("src/a.md"));
  CHECK(globs.may_cover_below(""));
  CHECK(globs.may_cover_below("doc/x"));
  CHECK_FALSE(globs.may_cover_below("doc/x/y"));
  CHECK_FALSE(globs.may_cover_below("src/vendor"));
  CHECK_FALSE(globs.may_cover_below("other"));
}

TEST_CASE("a malformed or explosive glob is refused with its cause") {
  CHECK_THROWS_WITH(Glob("a[b", ""), Contains("never closed"));
  CHECK_THROWS_WITH(Glob("a{b,c", ""), Contains("never closed"));
  CHECK_THROWS_WITH(Glob("*/../x", ""), Contains("cannot follow a wildcard"));
  CHECK_THROWS_WITH(Glob("[[:digit:]]", ""), Contains("[0-9]"));
  CHECK_THROWS_WITH(Glob("!", ""), Contains("empty"));
  CHECK_THROWS_WITH(Glob("src\\main\\*.c", ""), Contains("separated by `/`"));
  CHECK_THROWS_WITH(Glob(repeated_piece("{a,b}", 40), ""), Contains("limit"));
  CHECK_THROWS_WITH(Glob(repeated_piece("a", 5000), ""), Contains("limit"));
}

TEST_CASE("globs that would make a backtracking matcher explode still end") {
  CHECK_FALSE(Glob(repeated_piece("*a", 60) + "b", "").covers(repeated_piece("a", 250)));
  CHECK_FALSE(Glob(repeated_piece("**/a/", 60) + "b", "").covers(repeated_piece("a/", 250) + "c"));
}

TEST_CASE("one part of a glob matches as fnmatch does") {
  std::mt19937 random(1);  // NOLINT(cert-msc*): repeatable on purpose
  for (int round = 0; round < 5000; ++round) {
    const std::string part = random_pieces(random, {"a", "b", "*", "?", "[ab]", "[!a]", "[b-c]", "\\*", "."}, "");
    const std::string name = random_pieces(random, {"a", "b", "c", "."}, "");
    CAPTURE(part, name);
    REQUIRE(part_matches(part, name) == (::fnmatch(part.c_str(), name.c_str(), 0) == 0));
    REQUIRE(part_matches(part, example_of(part)));
  }
}

TEST_CASE("a walk that follows may_cover_below misses nothing that is covered") {
  std::mt19937 random(2);  // NOLINT(cert-msc*): repeatable on purpose
  for (int round = 0; round < 5000; ++round) {
    const Glob glob(random_pieces(random, {"a", "b", "*", "**", "{a,b/a}"}, "/"), "");
    const std::string path = random_pieces(random, {"a", "b", "c"}, "/");
    CAPTURE(glob.text(), path);

    bool matched = glob.matches("");
    bool reached = true;
    for (std::string_view above = path; !above.empty(); above = parent_path(above)) {
      matched = matched || glob.matches(above);
      reached = reached && glob.may_cover_below(parent_path(above));
    }
    REQUIRE(glob.covers(path) == matched);
    REQUIRE((reached || !matched));
  }
}

TEST_CASE("in a name, only the star is special") {
  CHECK(name_matches("VITE_*", "VITE_"));
  CHECK(name_matches("*a*b*", "@x/a#b"));
  CHECK_FALSE(name_matches("ab*ba", "aba"));
  CHECK_FALSE(name_matches("a?", "ab"));
}

}  // namespace assay::test
