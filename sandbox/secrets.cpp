#include "sandbox/secrets.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "jobs/glob.hpp"
#include "sandbox/environment.hpp"
#include "support/file_status.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

// clang-format off
constexpr auto secret_words = std::to_array<std::string_view>({
    "auth", "authorization", "cookie", "creds", "dsn", "jwt", "key", "keys", "oauth", "pass", "pat", "pwd", "secrets",
    "sshpass", "tokens", "webhook"});

/// These count at the end of a longer word too, as in `PGPASSWORD`.
constexpr auto secret_word_endings = std::to_array<std::string_view>({
    "accesskey", "apikey", "credential", "credentials", "passphrase", "passwd", "password", "privatekey", "secret",
    "secretkey", "token"});

/// A name that ends in one says where a secret is.
constexpr auto words_for_places = std::to_array<std::string_view>({"dir", "file", "path", "sock", "socket"});

/// Frameworks write these into what they send to browsers.
constexpr auto public_prefixes = std::to_array<std::string_view>({
    "EXPO_PUBLIC_", "GATSBY_", "NEXT_PUBLIC_", "NUXT_PUBLIC_", "PUBLIC_", "REACT_APP_", "STORYBOOK_", "VITE_",
    "VUE_APP_"});
// clang-format on

/// In lower case. `npm_config__authToken` has four.
std::vector<std::string> words_of_variable(std::string_view name) {
  std::string spaced;
  for (unsigned char previous = 0; const unsigned char letter : name) {
    if (std::isupper(letter) != 0 && std::islower(previous) != 0) {
      spaced += ' ';
    }
    spaced += static_cast<char>(std::isalpha(letter) != 0 ? std::tolower(letter) : ' ');
    previous = letter;
  }

  const std::vector<std::string_view> words = split(spaced, ' ');
  return {words.begin(), words.end()};
}

bool is_secret_word(std::string_view word) {
  return std::ranges::count(secret_words, word) > 0 ||
         std::ranges::any_of(secret_word_endings, [&](std::string_view ending) { return word.ends_with(ending); });
}

/// Lists of patterns, each once, since the jobs of a large workspace share a few.
class PatternLists {
 public:
  void add(const std::vector<std::string>& patterns) {
    if (!patterns.empty()) {
      lists_.insert(patterns);
    }
  }

  [[nodiscard]] bool take(const std::string& name) const {
    return std::ranges::any_of(lists_, [&](const auto& list) { return takes(list, name); });
  }

  [[nodiscard]] bool spell_out(const std::string& name) const {
    return std::ranges::any_of(lists_, [&](const auto& list) { return std::ranges::count(list, name) > 0; });
  }

 private:
  static bool takes(const std::vector<std::string>& list, const std::string& name) {
    const auto includes = [&](std::string_view pattern) { return name_matches(pattern, name); };
    const auto excludes = [&](std::string_view pattern) {
      return pattern.starts_with('!') && includes(pattern.substr(1));
    };
    return std::ranges::any_of(list, includes) && std::ranges::none_of(list, excludes);
  }

  std::set<std::vector<std::string>> lists_;
};

bool is_existing_path(const std::string& value) {
  const FileKind kind = value.starts_with('/') ? status_of(value).kind : FileKind::missing;
  return kind != FileKind::missing && kind != FileKind::denied;
}

}  // namespace

bool looks_like_secret(std::string_view name) {
  const auto starts_name = [&](std::string_view prefix) { return name.starts_with(prefix); };
  if (name == "PWD" || std::ranges::any_of(public_prefixes, starts_name)) {
    return false;
  }

  const std::vector<std::string> words = words_of_variable(name);
  return std::ranges::any_of(words, is_secret_word) && std::ranges::count(words_for_places, words.back()) == 0;
}

std::vector<Secret> secrets_of(const Workspace& workspace, const Environment& caller) {
  PatternLists passed;
  PatternLists hashed;
  for (const Job& job : workspace.jobs) {
    if (job.cache) {
      passed.add(job.cache->pass_env);
      hashed.add(job.cache->env);
    }
  }

  PatternLists for_profiles;
  for (const auto& [name, profile] : workspace.profiles) {
    for_profiles.add(profile.pass_env);
  }

  const auto is_secret = [&](const std::string& name, const std::string& value) {
    if (value.size() < shortest_secret || !(passed.take(name) || for_profiles.take(name))) {
      return false;
    }
    if (looks_like_secret(name)) {
      return passed.spell_out(name) || !is_existing_path(value);
    }
    return passed.take(name) && (passed.spell_out(name) || !hashed.take(name)) && !is_existing_path(value);
  };

  std::vector<Secret> secrets;
  for (const auto& [name, value] : caller) {
    if (is_secret(name, value) && base_environment({{name, value}}).empty()) {
      secrets.push_back({name, value});
    }
  }
  return secrets;
}

}  // namespace assay
