// Telling secrets, and masking them in a stream.
#include "sandbox/executors/secret_mask.hpp"

#include "tests/harness/catch.hpp"

namespace assay::test {

TEST_CASE("secrets are masked wherever the stream is cut") {
  const SecretMask fresh(
      {{"A", "abcdefgh"}, {"B", "abcdefgh-and-more"}, {"C", "first line\r\nsecond line\n"}, {"D", "short"}});
  const std::string text =
      "abcdabcdefgh abcdefgh-and-more abcdefgh-and short second line\r\nab\33[1;31mcd\33[m\33[Kefgh ab\33[mc abcdefg";
  const std::string expected = "abcd*** *** ***-and short ***\r\n***\33[1;31m\33[m\33[K ab\33[mc abcdefg";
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
  SecretMask mask(std::vector<Secret>{{.name = "A", .value = "abcdefgh"}});
  CHECK(mask.feed("ready\n") == "ready\n");
  CHECK(mask.feed("x abc") == "x ");
  CHECK(SecretMask({{"A", "true"}, {"B", ""}}).empty());
}

TEST_CASE("a name looks like a secret by its words") {
  for (const char* name : {"NPM_TOKEN", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "npm_config__authToken", "MYSQL_PWD",
                           "apiKey", "TOKEN2", "GOOGLE_CREDENTIALS", "BASIC_AUTH", "DB_PASS"}) {
    CAPTURE(name);
    CHECK(looks_like_secret(name));
  }
  for (const char* name :
       {"", "_", "KEYBOARD", "MONKEY", "SSH_AUTH_SOCK", "GITHUB_SHA", "GIT_AUTHOR_NAME", "PWD", "OLDPWD",
        "NEXT_PUBLIC_API_KEY", "VITE_MAP_TOKEN", "TOKENIZERS_PARALLELISM", "TOKEN_FILE", "PATH"}) {
    CAPTURE(name);
    CHECK_FALSE(looks_like_secret(name));
  }
}

TEST_CASE("the secrets of a workspace are what any of its jobs takes by pass_env") {
  using Names = std::vector<std::string>;
  const Environment caller{{"A_MODE", "production"},     {"A_PLACE", "/usr/bin"}, {"A_SHORT", "true"},
                           {"A_SLASH", "/no/such/file"}, {"A_TOKEN", "/usr/bin"}, {"B_TOKEN", "some-long-value"},
                           {"TERM", "xterm-256color"}};

  const auto [pass_env, env, of_profile, expected] = GENERATE(table<Names, Names, Names, Names>({
      {{}, {"*"}, {}, {}},
      {{"*"}, {}, {}, {"A_MODE", "A_SLASH", "B_TOKEN"}},
      {{"!*_MODE", "A_*"}, {}, {}, {"A_SLASH"}},
      {{"A_PLACE", "A_SHORT", "A_TOKEN", "TERM"}, {}, {}, {"A_TOKEN"}},
      {{"*"}, {"A_MODE", "B_TOKEN"}, {}, {"A_SLASH", "B_TOKEN"}},
      {{"A_MODE"}, {"A_*"}, {}, {"A_MODE"}},
      {{}, {}, {"A_MODE", "B_TOKEN"}, {"B_TOKEN"}},
  }));

  Workspace workspace{.jobs = {{}, {.cache = CacheRules{.pass_env = pass_env}}, {.cache = CacheRules{.env = env}}}};
  workspace.profiles["ci"].pass_env = of_profile;

  Names names;
  for (const Secret& secret : secrets_of(workspace, caller)) {
    CHECK(secret.value == caller.at(secret.name));
    names.push_back(secret.name);
  }
  CAPTURE(pass_env, env, of_profile);
  CHECK(names == expected);
}

}  // namespace assay::test
