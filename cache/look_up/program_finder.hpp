// What a search of `PATH` would find now.
#pragma once

#include "cache/disk/disk.hpp"
#include "cache/look_up/recent.hpp"
#include "cache/rules/searches.hpp"

namespace assay {

bool has_relative_folder(std::string_view search_path);

class ProgramFinder {
 public:
  explicit ProgramFinder(const Places& places) : places_(places) {}

  SearchPath resolve(const std::string& text);

  /// As `search.found` has them, and no more than it takes to compare the two.
  std::vector<Fact> repeat(const Disk& disk, const std::string& text, const ProgramSearch& search);

  void forget() { found_.forget(); }

 private:
  const Places& places_;
  Recent<SearchPath> paths_;
  Recent<std::vector<Fact>> found_;
};

}  // namespace assay
