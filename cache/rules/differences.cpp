#include "cache/rules/differences.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "cache/rules/snapshot.hpp"
#include "support/paths.hpp"
#include "support/sorted.hpp"

namespace assay {
namespace {

const char* noun_for(FileKind kind) {
  switch (kind) {
    case FileKind::file:
      return "a file";
    case FileKind::folder:
      return "a folder";
    case FileKind::link:
      return "a link";
    case FileKind::denied:
      return "unreadable";
    default:
      return "a special file";
  }
}

}  // namespace

std::string describe_change(std::string_view path, const FileState& before, const FileState& now) {
  const std::string shown = shown_path(path);
  if (before.kind == FileKind::missing) {
    return shown + " was added";
  }
  if (now.kind == FileKind::missing) {
    return shown + " was removed";
  }
  if (now.kind != before.kind) {
    return fmt::format("{} is now {}", shown, noun_for(now.kind));
  }
  if (now.content == before.content && now.mode != before.mode) {
    return fmt::format("the mode of {} changed from {:o} to {:o}", shown, before.mode, now.mode);
  }
  return shown + " changed";
}

Differences compare_parts(const std::vector<KeyPart>& before, const std::vector<KeyPart>& now) {
  Differences differences;
  for (const KeyPart& part : now) {
    const auto earlier = std::ranges::find(before, part.name, &KeyPart::name);
    if (earlier == before.end()) {
      differences.push_back(part.name + " was added");
    } else if (earlier->value != part.value) {
      differences.push_back(part.name + " changed");
    }
  }

  for (const KeyPart& part : before) {
    if (std::ranges::find(now, part.name, &KeyPart::name) == now.end()) {
      differences.push_back(part.name + " was removed");
    }
  }

  if (differences.empty() && before != now) {
    differences.emplace_back("the order of its needs or tools changed");
  }
  return differences;
}

Differences compare_files(const Section& before, const Section& now) {
  Differences differences;
  pair_up(before.facts, &Fact::path, now.facts, &Fact::path, [&](const Fact* earlier, const Fact* later) {
    const FileState was = earlier != nullptr ? earlier->state : FileState();
    const FileState is = later != nullptr ? later->state : FileState();
    if (was != is) {
      differences.push_back(describe_change((earlier != nullptr ? earlier : later)->path, was, is));
    }
  });
  return differences;
}

std::vector<std::pair<std::string, std::string>> compare_entries(std::string_view folder,
                                                                 const std::vector<FolderEntry>& before,
                                                                 const std::vector<FolderEntry>& now) {
  std::vector<std::pair<std::string, std::string>> changes;
  pair_up(before, &FolderEntry::name, now, &FolderEntry::name,
          [&](const FolderEntry* earlier, const FolderEntry* later) {
            const FileState was{.kind = earlier != nullptr ? earlier->kind : FileKind::missing};
            const FileState is{.kind = later != nullptr ? later->kind : FileKind::missing};
            if (was != is) {
              const std::string path = join_path(folder, (earlier != nullptr ? earlier : later)->name);
              changes.emplace_back(path, describe_change(path, was, is));
            }
          });
  return changes;
}

std::string summarise(const Differences& differences) {
  constexpr std::size_t most_shown = 3;
  const auto shown = std::span(differences).first(std::min(differences.size(), most_shown));

  std::string line = fmt::format("{}", fmt::join(shown, ", "));
  if (differences.size() > shown.size()) {
    line += fmt::format(", and {} more", differences.size() - shown.size());
  }
  return line;
}

}  // namespace assay
