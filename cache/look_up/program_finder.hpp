// What a search of `PATH` would find now.
#pragma once

#include "cache/disk/disk.hpp"
#include "cache/look_up/recent.hpp"
#include "cache/rules/searches.hpp"

namespace assay {

class ProgramFinder {
 public:
  explicit ProgramFinder(const Places& places) : places_(places) {}

  SearchPath resolve(const std::string& text);

  /// As `ProgramSearch::found` has them.
  std::vector<Fact> find(const Disk& disk, const std::string& text, const std::string& name);

  void forget() {
    paths_.forget();
    found_.forget();
  }

 private:
  const Places& places_;
  Recent<SearchPath> paths_;
  Recent<std::vector<Fact>> found_;
};

}  // namespace assay
