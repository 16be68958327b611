#include "cache/rules/searches.hpp"

#include <algorithm>
#include <set>

#include "support/paths.hpp"

namespace assay {
namespace {

class SearchFinder {
 public:
  SearchFinder(const Evidence& evidence, const SearchPath& path) : evidence_(evidence), path_(path) {}

  Searches find() {
    result_.text_counts = !path_.is_absolute || lists_every_folder();
    for (const std::string_view name : names_tried()) {
      follow(name);
    }

    for (const std::string& link : path_.links) {
      if (const Touch* touch = evidence_.find(link); touch != nullptr && !touch->access.named) {
        covered_.insert(touch->access.path);
      }
    }
    return std::move(result_);
  }

  [[nodiscard]] bool covers(const Touch& touch) const { return covered_.contains(touch.access.path); }

 private:
  [[nodiscard]] bool is_known_missing(const std::string& folder) const {
    const Touch* touch = evidence_.find(folder);
    return touch != nullptr && !touch->access.before.exists() && !touch->access.written;
  }

  [[nodiscard]] bool lists_every_folder() const {
    return path_.folders.size() > 1 && std::ranges::all_of(path_.folders, [&](const std::string& folder) {
             const Touch* touch = evidence_.find(folder);
             return touch != nullptr && (touch->access.listing || (touch->access.named && is_known_missing(folder)));
           });
  }

  [[nodiscard]] std::set<std::string_view> names_tried() const {
    std::set<std::string_view> names;
    const std::set<std::string_view> folders(path_.folders.begin(), path_.folders.end());
    for (const Touch& touch : evidence_.touches) {
      if (touch.access.before.kind != FileKind::folder && folders.contains(parent_path(touch.access.path))) {
        names.insert(file_name(touch.access.path));
      }
    }
    return names;
  }

  /// A search tries every folder in turn, and stops only where it finds something.
  void follow(std::string_view name) {
    ProgramSearch search{.name = std::string(name), .to_the_end = true};
    std::vector<std::string> misses;

    for (const std::string& folder : path_.folders) {
      const Touch* touch = evidence_.find(join_path(folder, name));
      if (touch == nullptr && is_known_missing(folder)) {
        continue;
      }
      if (touch == nullptr || touch->access.written || touch->maker == Maker::job || touch->access.unstable) {
        result_.text_counts =
            result_.text_counts || (touch != nullptr && touch->access.consulted && search.found.empty());
        search.to_the_end = false;
        break;
      }

      misses.push_back(touch->access.path);
      if (touch->access.before.exists()) {
        // A launcher makes such a folder anew each time.
        const bool is_temporary = touch->zone == Zone::temporary;
        search.found.push_back(is_temporary ? Fact{{}, touch->now.state} : Fact{touch->fixed_portable_path});
        covered_.insert(misses.begin(), misses.end() - (is_temporary ? 0 : 1));
        misses.clear();
      }
    }

    if (search.to_the_end) {
      covered_.insert(misses.begin(), misses.end());
    }
    if (search.to_the_end || !search.found.empty()) {
      search.to_the_end = search.to_the_end && !misses.empty();
      result_.searches.push_back(std::move(search));
    }
  }

  const Evidence& evidence_;
  const SearchPath& path_;
  Searches result_;
  std::set<std::string> covered_;
};

}  // namespace

Searches extract_searches(Evidence& evidence, const SearchPath& path) {
  SearchFinder finder(evidence, path);
  Searches searches = finder.find();
  std::erase_if(evidence.touches, [&](const Touch& touch) { return finder.covers(touch); });
  return searches;
}

bool search_holds(const ProgramSearch& search, const std::vector<Fact>& found) {
  const auto is_same = [](const Fact& one, const Fact& other) {
    return one.path == other.path && one.state == other.state;
  };
  const auto rest = std::ranges::mismatch(search.found, found, is_same);
  return rest.in1 == search.found.end() && (!search.to_the_end || rest.in2 == found.end());
}

}  // namespace assay
