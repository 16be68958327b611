// Checks that passed under `verify`, kept for a day.
//
// An entry is an HMAC and then its body. The HMAC covers the entry's key too, so without the local key nobody can write
// an entry, alter one, or move one to another check. One that does not authenticate is as good as absent.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "jobs/outcome.hpp"
#include "stores/index.hpp"
#include "support/digest.hpp"

namespace assay {

inline constexpr Duration verified_result_life = std::chrono::hours(24);
inline constexpr std::size_t verified_results_count_limit = 128;
inline constexpr std::size_t verified_results_size_limit = std::size_t{16} << 20;

struct VerifiedResult {
  std::string run_id;
  Timestamp completed_at{};
  Duration duration{};
  std::vector<Problem> problems;
  std::string log_frames;

  static auto fields(auto& self, auto visit) {
    return visit(self.run_id, self.completed_at, self.duration, self.problems, self.log_frames);
  }

  [[nodiscard]] Timestamp expires_at() const { return completed_at + verified_result_life; }

  /// One from the future is not: the clock has jumped, so its age is unknown.
  [[nodiscard]] bool is_valid_at(Timestamp now) const { return completed_at <= now && now < expires_at(); }
};

/// Safe on any thread. Everything throws `Error` if the disk fails.
class VerifiedResults {
 public:
  /// Throws unless the folder is private, or can be created.
  VerifiedResults(const std::string& folder, std::string local_key);

  std::optional<VerifiedResult> find(const Digest& key, Timestamp now);

  /// False if it alone is more than the store can hold. The limits are passed until the next `trim`.
  bool put(const Digest& key, const VerifiedResult& result);
  void forget(const Digest& key);

  /// Removes what is expired, damaged or foreign, and then the oldest until the limits hold. Counts them.
  std::size_t trim(Timestamp now);
  std::size_t clear();

  /// Reads every page, and says whether any was damaged.
  bool mend();

 private:
  [[nodiscard]] Digest signature(std::string_view index_key, std::string_view body) const;
  [[nodiscard]] std::optional<VerifiedResult> open(std::string_view index_key, std::string_view entry) const;

  std::string folder_;
  std::string local_key_;
  Index index_;
};

}  // namespace assay
