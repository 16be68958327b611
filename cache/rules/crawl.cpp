#include "cache/rules/crawl.hpp"

#include <algorithm>

#include "support/paths.hpp"

namespace assay {
namespace {

/// The folder's name, and the one name that any listing of it has.
constexpr std::array words_of_git{".git", "HEAD"};

bool is_in_git_folder(const Touch& touch) {
  return touch.in_workspace() && has_part(touch.path(), ".git");
}

bool is_git_crawl(const Touch& touch) {
  return is_in_git_folder(touch) && touch.access.listing && !touch.access.listed_on_purpose && !touch.access.written;
}

/// Some crawlers take the status of every file. If one did not, a look at a file was made on purpose.
bool looked_at_every_file(const Evidence& evidence) {
  return std::ranges::all_of(evidence.touches, [&](const Touch& folder) {
    return !is_git_crawl(folder) || std::ranges::all_of(*folder.access.listing, [&](const FolderEntry& entry) {
      const Touch* touch = evidence.find(join_path(folder.access.path, entry.name));
      return entry.kind != FileKind::file ||
             (touch != nullptr && (touch->access.only_looked_at || touch->access.opened));
    });
  });
}

void discount_git(Evidence& evidence) {
  const bool looks_at_all = looked_at_every_file(evidence);
  PathSet crawled;
  for (Touch& touch : evidence.touches) {
    // What was listed on purpose is no crawl further down either.
    const bool is_top = file_name(touch.path()) == ".git";
    if (is_git_crawl(touch) && (is_top || crawled.contains(parent_path(touch.path())))) {
      crawled.insert(touch.path());
      touch.access.listing.reset();
      touch.access.named = touch.access.asked_for;
    }
  }

  std::erase_if(evidence.touches, [&](const Touch& touch) {
    const bool is_met = touch.access.only_looked_at && !is_deliberate(touch) && has_content(touch.access.before.kind);
    return looks_at_all && is_met && (crawled.contains(parent_path(touch.path())) || file_name(touch.path()) == ".git");
  });
}

/// The paths of siblings that count, with the folders above them.
PathSet used_paths(const Evidence& evidence, const PathSet& siblings, const PathSet& mentioned) {
  PathSet used;
  for (const std::string& path : siblings) {
    const Touch* touch = evidence.find(path);
    if (mentioned.contains(file_name(path)) || (touch != nullptr && is_deliberate(*touch))) {
      for (std::string_view at = path; siblings.contains(at) && used.emplace(at).second;) {
        at = parent_path(at);
      }
    }
  }
  return used;
}

}  // namespace

bool is_deliberate(const Touch& touch) {
  const Access& access = touch.access;
  const bool was_read = access.before.kind != FileKind::folder && access.content_used;
  return access.written || access.asked_for || access.listed_on_purpose || was_read || touch.maker == Maker::job;
}

PathSet names_to_look_for(const Evidence& evidence, const PathSet& siblings) {
  PathSet names;
  for (const std::string& path : siblings) {
    names.emplace(file_name(path));
  }
  if (std::ranges::any_of(evidence.touches, is_git_crawl)) {
    names.insert(words_of_git.begin(), words_of_git.end());
  }
  return names;
}

void discount_crawl(Evidence& evidence, const PathSet& siblings, const PathSet& mentioned) {
  if (std::ranges::none_of(words_of_git, [&](const char* word) { return mentioned.contains(word); })) {
    discount_git(evidence);
  }
  if (siblings.empty()) {
    return;
  }

  const PathSet used = used_paths(evidence, siblings, mentioned);
  std::erase_if(evidence.touches, [&](const Touch& touch) {
    return siblings.contains(touch.access.path) && !used.contains(touch.access.path);
  });

  // A listing with some of a sibling's names and not the others would be that of neither order.
  for (Touch& touch : evidence.touches) {
    const auto is_in = [&](const PathSet& paths) {
      return [&](const FolderEntry& entry) { return paths.contains(join_path(touch.access.path, entry.name)); };
    };
    auto& listing = touch.access.listing;
    if (listing && !used.contains(touch.access.path) && std::ranges::none_of(*listing, is_in(used))) {
      std::erase_if(*listing, is_in(siblings));
    }
  }
}

}  // namespace assay
