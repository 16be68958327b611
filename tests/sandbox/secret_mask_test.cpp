// Masking secrets in a stream.
#include "sandbox/executors/secret_mask.hpp"

#include "tests/harness/catch.hpp"

namespace assay::test {

TEST_CASE("secrets are masked wherever the stream is cut") {
  const SecretMask fresh({"abcdefgh", "abcdefgh-and-more", "first line\r\nsecond line\n", "short"});
  const std::string text = "abcdabcdefgh abcdefgh-and-more abcdefgh-and short second line\r\nabcdefg";
  const std::string expected = "abcd*** *** ***-and short ***\r\nabcdefg";
  CHECK(fresh.whole(text) == expected);

  for (std::size_t size = 1; size <= text.size(); ++size) {
    SecretMask mask = fresh;
    std::string masked;
    for (std::size_t at = 0; at < text.size(); at += size) {
      masked += mask.feed(text.substr(at, size));
    }
    CHECK(masked + mask.finish() == expected);
  }
}

TEST_CASE("a mask holds back only what could start a secret") {
  SecretMask mask({"abcdefgh"});
  CHECK(mask.feed("ready\n") == "ready\n");
  CHECK(mask.feed("x abc") == "x ");
  CHECK(SecretMask({"true", ""}).empty());
}

}  // namespace assay::test
