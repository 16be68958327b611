// Paths, text, digests and the binary encoding.

#include <unistd.h>

#include <atomic>

#include "support/digest.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "support/text_search.hpp"
#include "tests/harness/catch.hpp"

namespace assay::test {
namespace {

struct EncodedSample {
  std::string name;
  std::optional<std::uint16_t> number;
  std::vector<std::string> words;

  bool operator==(const EncodedSample&) const = default;

  static auto fields(auto& self, auto visit) { return visit(self.name, self.number, self.words); }
};

}  // namespace

TEST_CASE("a path lies below a folder only at a slash") {
  CHECK(path_below("/a/b", "/a/b/c") == "c");
  CHECK(path_below("/a/b", "/a/b") == "");
  CHECK(path_below("/", "/a") == "a");
  CHECK(path_below("", "..a") == "..a");
  CHECK_FALSE(path_below("/a/b", "/a/bc"));
  CHECK_FALSE(path_below("", "../a"));
  CHECK(has_part("a/node_modules/b", "node_modules"));
  CHECK_FALSE(has_part("a.git/.github", ".git"));
  CHECK(normal_path("a/./b/../../").empty());
}

TEST_CASE("any bytes can be shown as text") {
  CHECK(printable("café\n\x1b[0m\xff") == R"(café\x0a\x1b[0m\xff)");
  CHECK(valid_utf8("a\n\xed\xa0\x80\xf0\x9f\x98\x80") == "a\n\\xed\\xa0\\x80\xf0\x9f\x98\x80");
  CHECK(shell_quote("it's $HOME") == R"('it'\''s $HOME')");
}

TEST_CASE("amounts are rounded as people would") {
  CHECK(format_duration(std::chrono::milliseconds(812)) == "812ms");
  CHECK(format_duration(std::chrono::milliseconds(59'960)) == "1m00s");
  CHECK(format_size(999'960) == "1.0 MB");
  CHECK(format_timestamp(std::chrono::milliseconds(86'400'007)) == "1970-01-02T00:00:00.007Z");
}

TEST_CASE("only a close word is suggested") {
  CHECK(closest_word("biuld", {"lint", "build"}) == "build");
  CHECK(closest_word("deploy", {"lint", "build"}).empty());
}

TEST_CASE("digests agree with their published test vectors") {
  CHECK(sha256("abc").hex() == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(hmac_sha256("Jefe", "what do ya want for nothing?").hex() ==
        "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");

  const std::string bytes(5000, 'x');
  RunningChecksum sum;
  sum.add(bytes.substr(0, 77));
  sum.add(bytes.substr(77));
  CHECK(sum.value() == checksum(bytes));
}

TEST_CASE("an encoded record comes back whole, and a cut one is refused") {
  const EncodedSample sample{std::string("a\0b", 3), 7, {"", "two"}};
  const std::string bytes = encode(sample);
  CHECK(decode<EncodedSample>(bytes) == sample);

  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THROWS_AS(decode<EncodedSample>(bytes.substr(0, size)), DecodeError);
  }
  CHECK_THROWS_AS(decode<std::vector<std::string>>("\xff\xff\xff\xff"), DecodeError);
}

TEST_CASE("a text is found wherever the pieces are cut") {
  const std::string text = "see /my/root here";
  for (std::size_t size = 1; size <= text.size(); ++size) {
    TextSearch present("/my/root");
    TextSearch absent("/my/roof");
    for (std::size_t at = 0; at < text.size(); at += size) {
      present.feed(text.substr(at, size));
      absent.feed(text.substr(at, size));
    }
    CHECK(present.found());
    CHECK_FALSE(absent.found());
  }
}

TEST_CASE("a parallel loop covers every index once, and passes on a failure") {
  std::atomic<std::size_t> sum = 0;
  parallel_for(1000, 7, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) {
      sum += at;
    }
  });
  CHECK(sum == 499'500);
  CHECK_THROWS_WITH(parallel_for(10, 1, [](std::size_t, std::size_t) { throw Error("no"); }), "no");
}

TEST_CASE("removing a tree follows no link") {
  const TemporaryFolder folder;
  make_folders(folder.path() + "/kept");
  make_folders(folder.path() + "/gone/deep");
  write_file(folder.path() + "/kept/file", "precious");
  REQUIRE(::symlink("../../kept", (folder.path() + "/gone/deep/link").c_str()) == 0);

  remove_tree(folder.path() + "/gone");
  CHECK(read_file(folder.path() + "/kept/file") == "precious");
  CHECK_THROWS_WITH(read_file(folder.path() + "/gone"), Contains("No such file"));
}

}  // namespace assay::test
