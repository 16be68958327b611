#include "report/log_tails.hpp"

#include <algorithm>

#include "report/wording.hpp"
#include "support/variant.hpp"

namespace assay {

void LogTails::on(const Event& event) {
  match(
      event, [&](const JobOutput& output) { append(output.job, output.bytes); },
      [&](const JobRestarted& restarted) { tails_.erase(restarted.job); },
      [&](const JobFinished& finished) {
        if (!is_failure(finished.result.state)) {
          tails_.erase(finished.job);
        }
      },
      [](const auto&) {});
}

void LogTails::append(JobIndex job, std::string_view bytes) {
  std::string& tail = tails_[job];
  if (bytes.size() >= limit_) {
    tail = bytes.substr(bytes.size() - limit_);
    return;
  }

  tail += bytes;
  if (tail.size() > 2 * limit_) {
    tail.erase(0, tail.size() - limit_);
  }
}

std::vector<std::string> LogTails::lines(JobIndex job, std::size_t count) const {
  const auto found = tails_.find(job);
  if (found == tails_.end()) {
    return {};
  }

  std::vector<std::string> lines;
  const bool is_cut = found->second.size() >= limit_;
  for (std::string_view rest = found->second; !rest.empty() && lines.size() < count;) {
    const std::size_t start = rest.rfind('\n') + 1;
    if (start == 0 && is_cut && !lines.empty()) {
      break;
    }

    std::string line = visible_line(rest.substr(start));
    if (!lines.empty() || line.find_first_not_of(' ') != std::string::npos) {
      lines.push_back(std::move(line));
    }
    rest = rest.substr(0, start == 0 ? 0 : start - 1);
  }

  std::ranges::reverse(lines);
  return lines;
}

}  // namespace assay
