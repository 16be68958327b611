// Test runners find their files by crawling the whole workspace, `.git` and all. If that counted, they would miss after
// every commit and fetch. So a crawl through `.git` does not count if it opened nothing there, and if neither the
// job's log nor anything that it wrote speaks of that folder.

#include <algorithm>

#include "cache/record/rules.hpp"
#include "support/paths.hpp"
#include "support/text_search.hpp"

namespace assay {
namespace {

constexpr std::string_view git_folder = ".git";

bool is_in_git_folder(const Touch& touch) {
  return touch.in_workspace && is_within(git_folder, touch.path());
}

bool only_crawled_git(const Subject& subject, Trace& trace) {
  const auto was_listed = [&](std::string_view folder) {
    const Access* access = trace.access_to(join_path(subject.context.plan.root, folder));
    return access != nullptr && access->listing;
  };
  const auto was_used = [](const Touch& touch) {
    const Access& access = *touch.access;
    return is_in_git_folder(touch) && (access.written || (access.opened && access.before.kind != FileKind::folder));
  };

  return was_listed("") && was_listed(".git") && std::ranges::none_of(trace.touches(), was_used);
}

bool speaks_of_git(const Subject& subject, Trace& trace, const StoredLog& log) {
  // A path below the folder, or the one name that any listing of it has.
  TextSearch path(".git/");
  TextSearch name("HEAD");
  const Disk::Tap search = [&](std::string_view bytes) {
    path.feed(bytes);
    name.feed(bytes);
  };

  LogReader reader(subject.context.store.blobs().locate(log));
  while (const auto frame = reader.next()) {
    search(frame->bytes);
  }

  for (Touch& touch : trace.touches()) {
    if (touch.effect == Touch::Effect::changed) {
      touch.read(subject.disk, search);
    }
  }
  return path.found() || name.found();
}

}  // namespace

void discount_git_crawl(const Subject& subject, Trace& trace, const StoredLog& log) {
  if (only_crawled_git(subject, trace) && !speaks_of_git(subject, trace, log)) {
    // A crawl meets only what is there. A look for something else was made on purpose.
    std::erase_if(trace.touches(),
                  [](const Touch& touch) { return is_in_git_folder(touch) && touch.access->before.exists(); });
  }
}

}  // namespace assay
