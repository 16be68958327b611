#include "cache/rules/words.hpp"

#include <algorithm>
#include <array>

#include "cache/rules/snapshot.hpp"
#include "jobs/tool_patterns.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

constexpr std::size_t longest_file_name = 255;

bool is_capital(char letter) {
  return letter >= 'A' && letter <= 'Z';
}

bool is_small(char letter) {
  return letter >= 'a' && letter <= 'z';
}

bool is_in_variable_name(char letter) {
  return is_small(letter) || is_capital(letter) || (letter >= '0' && letter <= '9') || letter == '_';
}

bool is_in_file_name(char letter) {
  return is_in_variable_name(letter) || letter == '.' || letter == '-' || static_cast<unsigned char>(letter) >= 0x80;
}

std::string_view longest_word_of(std::string_view name) {
  std::string_view longest;
  while (!name.empty()) {
    const auto size = static_cast<std::size_t>(std::ranges::find_if_not(name, is_in_file_name) - name.begin());
    longest = size > longest.size() ? name.substr(0, size) : longest;
    name.remove_prefix(std::min(size + 1, name.size()));
  }
  return longest;
}

/// As in `${name}`, `process.env.name`, `os.environ.get("name")`, `getenv("name")` and `env::var("name")`.
bool leads_to_variable(std::string_view before) {
  constexpr std::array openers{"env", "ENV", "environ", "environ.get", "env::var", "env::var_os", "Env"};
  const std::size_t end = before.find_last_not_of(".([{\"'") + 1;
  const std::string_view head = before.substr(0, end);
  return head.ends_with('$') ||
         (end < before.size() && std::ranges::any_of(openers, [&](const char* word) { return head.ends_with(word); }));
}

}  // namespace

FileNameSearch::FileNameSearch(const std::set<std::string, std::less<>>& names) {
  for (const std::string& name : names) {
    if (const std::string_view word = longest_word_of(name); word.empty()) {
      found_.insert(name);
    } else {
      names_by_word_.emplace(word, name);
    }
  }
}

void FileNameSearch::feed(std::string_view bytes) {
  for (const char letter : bytes) {
    if (is_in_file_name(letter) && word_.size() <= longest_file_name) {
      word_ += letter;
    } else if (!word_.empty()) {
      look_for(word_);
      word_.clear();
    }
  }
}

void FileNameSearch::look_for(std::string_view word) {
  for (auto [at, end] = names_by_word_.equal_range(word); at != end; ++at) {
    found_.insert(at->second);
  }

  // A sentence may end after a name, and a colour before it: `[1;34m`.
  const std::size_t digits = word.find_first_not_of("0123456789");
  if (word.size() > 1 && word.ends_with('.')) {
    look_for(word.substr(0, word.size() - 1));
  } else if (digits != std::string_view::npos && word[digits] == 'm' && digits > 0) {
    look_for(word.substr(digits + 1));
  }
}

std::uint32_t name_hash(std::string_view name) {
  return static_cast<std::uint32_t>(quick_hash(name));
}

NameHashes variable_names_in(std::string_view text) {
  NameHashes names;
  if (text.find('\0') != std::string_view::npos) {
    return names;
  }

  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t start = at;
    bool has_small = false;
    for (; at < text.size() && is_in_variable_name(text[at]); ++at) {
      has_small = has_small || is_small(text[at]);
    }

    const std::string_view word = text.substr(start, at - start);
    const bool is_in_capitals = word.size() > 1 && !has_small && (is_capital(word[0]) || word[0] == '_');
    if (is_in_capitals ||
        (!word.empty() && start > 0 && text[start - 1] != ' ' && leads_to_variable(text.substr(0, start)))) {
      names.push_back(name_hash(word));
    }
  }

  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

void add_names(NameHashes& names, const NameHashes& more) {
  NameHashes both;
  std::ranges::set_union(names, more, std::back_inserter(both));
  names = std::move(both);
}

bool is_named(const NameHashes& names, std::string_view variable) {
  return std::ranges::binary_search(names, name_hash(variable));
}

bool may_read_variables(std::string_view path) {
  constexpr std::array endings{".md",        ".rst",      ".adoc",      ".gitlab-ci.yml",
                               "turbo.json", "assay.yml", "assay.yaml", "assay.json"};
  constexpr std::array folders{".git", ".circleci"};
  return is_in_workspace(path) && !is_within(".github/workflows", path) && !is_installed_file(path) &&
         std::ranges::none_of(endings, [&](const char* ending) { return path.ends_with(ending); }) &&
         std::ranges::none_of(folders, [&](const char* folder) { return has_part(path, folder); });
}

}  // namespace assay
