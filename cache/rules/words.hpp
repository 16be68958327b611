// Words in text that arrives in pieces: the names of files in a log, and the names of variables in a source.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "stores/cache/facts.hpp"

namespace assay {

/// Finds file names as whole words. One with spaces or signs in it is found by its longest word.
class FileNameSearch {
 public:
  explicit FileNameSearch(const std::set<std::string, std::less<>>& names);

  void feed(std::string_view bytes);

  /// Ends one text, so that another can follow.
  void end_text() { feed("\n"); }

  [[nodiscard]] const std::set<std::string, std::less<>>& found() const { return found_; }

 private:
  void look_for(std::string_view word);

  std::multimap<std::string, std::string, std::less<>> names_by_word_;
  std::set<std::string, std::less<>> found_;
  std::string word_;
};

std::uint32_t name_hash(std::string_view name);

/// The words that could name a variable: those in capitals, and any after `$` or `env`. None if the bytes are no text.
NameHashes variable_names_in(std::string_view text);

void add_names(NameHashes& names, const NameHashes& more);

bool is_named(const NameHashes& names, std::string_view variable);

/// Whether a file of the workspace could read a variable that it names. Prose and CI workflows only speak of them.
bool may_read_variables(std::string_view path);

}  // namespace assay
