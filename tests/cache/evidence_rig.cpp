#include "tests/cache/evidence_rig.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay::test {
namespace {

FileStatus status_called(std::string_view word) {
  static const std::map<std::string_view, FileStatus> statuses{
      {"missing", {}},
      {"file", {.kind = FileKind::file, .mode = 0644, .size = 1}},
      {"same", {.kind = FileKind::file, .mode = 0644, .size = 1}},
      {"private", {.kind = FileKind::file, .mode = 0600, .size = 1}},
      {"folder", {.kind = FileKind::folder, .mode = 0755}}};
  return statuses.at(word);
}

void apply_flag(Touch& touch, std::string_view flag) {
  Access& access = touch.access;
  if (flag.starts_with("lists=")) {
    access.consulted = true;
    access.listing.emplace();
    for (const std::string_view name : split(flag.substr(flag.find('=') + 1), ',')) {
      access.listing->push_back({std::string(name), FileKind::file});
    }
    return;
  }

  const std::map<std::string_view, std::function<void()>> flags{
      {"read", [&] { access.consulted = access.content_used = access.opened = true; }},
      {"run", [&] { access.consulted = access.content_used = access.opened = access.executed = true; }},
      {"appended", [&] { access.consulted = access.content_used = access.appended = true; }},
      {"looked", [&] { access.consulted = access.only_looked_at = true; }},
      {"sought", [&] { access.consulted = access.sought = true; }},
      {"passed", [&] { access.named = false; }},
      {"mkdir", [&] { access.consulted = access.creation_tried = true; }},
      {"asked", [&] { access.asked_for = true; }},
      {"unstable", [&] { access.unstable = true; }},
      {"ignored", [&] { touch.standing = GitStanding::ignored; }},
      {"tracked", [&] { touch.standing = GitStanding::tracked; }},
      {"declared", [&] { touch.is_declared_output = true; }},
      {"own", [&] { touch.maker = Maker::job; }},
      {"shared", [&] { touch.maker = Maker::shared; }},
      {"others", [&] { touch.maker = Maker::other_job; }},
      {"checked", [&] { touch.was_blind = false; }},
      {"stray", [&] { touch.in_last_result = false; }},
  };
  flags.at(flag)();
}

Touch touch_of(std::string_view text) {
  const std::string path(text.substr(0, text.find(':')));
  const std::vector<std::string_view> words = split(text.substr(path.size() + 1), ' ');
  const std::vector<std::string_view> kinds = split(words.front(), '>');

  Touch touch{.portable_paths = {path}, .fixed_portable_path = path, .in_last_result = true};
  touch.zone = is_within("/tmp", path) ? Zone::temporary : Zone::outside;
  touch.zone = path.starts_with('/') ? touch.zone : Zone::workspace;
  touch.access = {.path = normal_path(join_path("/work", path)),
                  .before = status_called(kinds.front()),
                  .content = sha256("old"),
                  .named = true,
                  .written = kinds.size() > 1};

  const FileStatus now = status_called(kinds.back());
  const bool is_new = kinds.size() > 1 && kinds.back() != "same";
  touch.now = {
      .path = path, .state = state_of(path, now, sha256(is_new ? "new" : "old")), .status = now, .is_read = true};
  if (kinds.size() > 1) {
    touch.effect = now.exists() || touch.access.before.exists() ? Touch::Effect::changed : Touch::Effect::transient;
  }

  std::ranges::for_each(words.begin() + 1, words.end(), [&](std::string_view flag) { apply_flag(touch, flag); });
  return touch;
}

}  // namespace

Evidence evidence_of(const std::vector<std::string>& touches) {
  Evidence evidence;
  std::ranges::transform(touches, std::back_inserter(evidence.touches), touch_of);
  std::ranges::sort(evidence.touches, {}, [](const Touch& touch) { return touch.access.path; });
  return evidence;
}

std::string paths_in(const Evidence& evidence) {
  std::string paths;
  for (const Touch& touch : evidence.touches) {
    paths += (paths.empty() ? "" : " ") + touch.shown();
  }
  return paths;
}

}  // namespace assay::test
