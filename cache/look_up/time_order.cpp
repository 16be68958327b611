#include "cache/look_up/time_order.hpp"

#include <algorithm>

#include "support/encoding.hpp"

namespace assay {

Digest time_order_of(const std::vector<TimedFile>& files, const std::function<FileStatus(std::size_t)>& status_at) {
  std::vector<FileStatus> statuses;
  std::vector<std::int64_t> derived_times;
  for (std::size_t at = 0; at < files.size(); ++at) {
    statuses.push_back(status_at(at));
    if (files[at].derived && statuses.back().exists()) {
      derived_times.push_back(statuses.back().modified_ns);
    }
  }
  std::ranges::sort(derived_times);

  // For each file, how many derived ones are strictly older, and how many are no newer.
  Encoder order;
  for (const FileStatus& status : statuses) {
    const auto equals = std::ranges::equal_range(derived_times, status.modified_ns);
    order(status.exists());
    if (status.exists()) {
      order(equals.begin() - derived_times.begin(), equals.end() - derived_times.begin());
    }
  }
  return sha256(order.take());
}

}  // namespace assay
