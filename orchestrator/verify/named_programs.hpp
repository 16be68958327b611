// Finds the programs on this machine that checks name, for the toolchain fingerprint.
//
// No shell text is parsed. Every word that could be a program counts as one, so `env CC=clang make` names all three. A
// word too many costs a hash; a word too few would let a result outlive its compiler.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/job.hpp"

namespace assay {

class NamedPrograms {
 public:
  /// What lies in `checkout` is covered by the tree or by a lock, and only its interpreter counts.
  explicit NamedPrograms(std::string checkout) : checkout_(std::move(checkout)) {}

  /// Notes the programs in a command that runs in the folder `dir`.
  void note(const Arguments& argv, const Environment& environment, const std::string& dir);

  /// A line for each, with the word that named it and the digest of its content.
  [[nodiscard]] std::vector<std::string> digests() const;

 private:
  void note_text(std::string_view text, const Environment& environment, const std::string& dir);
  void note_word(std::string_view word, const Environment& environment, const std::string& dir);
  void note_script(const std::string& path, std::string_view word);

  std::string checkout_;
  std::set<std::string> looked_up_;
  std::set<std::pair<std::string, std::string>> paths_and_words_;
};

}  // namespace assay
