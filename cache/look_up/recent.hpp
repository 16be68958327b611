// Answers about the disk that jobs share for a moment: until a job has run, and for a second at most.
#pragma once

#include <functional>
#include <mutex>
#include <unordered_map>

#include "support/clock.hpp"
#include "support/digest.hpp"

namespace assay {

template <typename Answer>
class Recent {
 public:
  Answer get(const Digest& question, const std::function<Answer()>& work_out) {
    std::unique_lock lock(mutex_);
    if (const auto known = answers_.find(question); known != answers_.end() && known->second.is_recent()) {
      return known->second.answer;
    }

    // An answer that was begun before the disk changed must not be kept.
    const std::uint64_t era = era_;
    lock.unlock();
    const Answer answer = work_out();

    lock.lock();
    if (era == era_) {
      answers_.insert_or_assign(question, Dated{answer, {}});
    }
    return answer;
  }

  void forget() {
    const std::scoped_lock lock(mutex_);
    answers_.clear();
    ++era_;
  }

 private:
  struct Dated {
    Answer answer;
    Stopwatch age;

    [[nodiscard]] bool is_recent() const { return age.elapsed() < std::chrono::seconds(1); }
  };

  std::mutex mutex_;
  std::unordered_map<Digest, Dated> answers_;
  std::uint64_t era_ = 0;
};

}  // namespace assay
