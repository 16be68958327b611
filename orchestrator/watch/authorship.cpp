#include "orchestrator/watch/authorship.hpp"

#include <utility>

#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr unsigned streak_of_an_output = 3;
constexpr unsigned streak_worth_a_hint = 10;
constexpr std::uint64_t largest_compared_file = 16'000'000;

}  // namespace

/// Nothing if it cannot be told, which never equals anything.
std::optional<Digest> Authorship::content_of(const std::string& path) const {
  const std::string absolute = join_path(root_, path);
  const FileStatus status = status_of(absolute);
  try {
    if (status.kind == FileKind::file && status.size <= largest_compared_file) {
      return Sha256().add(sha256_of_file(absolute).view()).add(std::to_string(status.mode)).finish();
    }
    return status.exists() ? std::nullopt : std::optional(Digest());
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool Authorship::is_a_persons(const Record& record, PathRole role) {
  return record.edited_by_hand || role == PathRole::tracked || (role == PathRole::input && !record.made_in_a_run);
}

void Authorship::note_edit_by_hand(const std::string& path) {
  // People delete outputs too.
  const bool exists = status_of(join_path(root_, path)).exists();
  records_[path] = {.content = content_of(path), .edited_by_hand = exists};
}

bool Authorship::has_changed(const std::string& path) const {
  const auto found = records_.find(path);
  return found == records_.end() || !found->second.content || found->second.content != content_of(path);
}

bool Authorship::is_taken_for_output(const std::string& path) const {
  const auto found = records_.find(path);
  return found != records_.end() && !found->second.edited_by_hand && found->second.streak >= streak_of_an_output;
}

bool Authorship::is_edit(const PathChange& change, PathRole role) {
  Record& record = records_[change.path];
  record.made_in_a_run = record.made_in_a_run || !change.before.exists();

  // A file that is gone or empty may be half-way through `rm` or `>`.
  const bool is_whole = change.after.exists() && change.after.size > 0;
  const bool is_first = role == PathRole::unknown && !record.made_in_a_run && record.streak == 0;
  return is_whole && (is_a_persons(record, role) || is_first) && has_changed(change.path);
}

bool Authorship::calls_for_run(const PathChange& change, PathRole role) {
  Record& record = records_[change.path];
  const std::optional<Digest> earlier = std::exchange(record.content, content_of(change.path));
  const bool came_and_went = !change.before.exists() && !change.after.exists();
  const bool persons = is_a_persons(record, role);
  if (came_and_went || (earlier && earlier == record.content) || (role == PathRole::scratch && !persons)) {
    return false;
  }

  changed_in_run_.insert(change.path);
  if (++record.streak == (persons ? streak_worth_a_hint : streak_of_an_output)) {
    notices_.push_back(fmt::format(
        "{} changes during every run{}; if a job writes it, have git ignore it, or declare it in `cache.outputs`",
        printable(change.path), persons ? "" : ", so it is taken for an output"));
  }
  return persons || record.streak < streak_of_an_output;
}

std::vector<std::string> Authorship::close_run() {
  for (auto& [path, record] : records_) {
    if (!changed_in_run_.contains(path) && record.streak < streak_of_an_output) {
      record.streak = 0;
    }
  }
  changed_in_run_.clear();
  return std::exchange(notices_, {});
}

}  // namespace assay
