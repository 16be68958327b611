// Output that waits for its turn, in a fixed amount of memory and one descriptor for all jobs together.
//
// What outgrows memory goes to a nameless temporary file, as one chain of segments for each job. The links are in the
// file, so memory does not grow with the number of segments.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "jobs/events.hpp"
#include "support/descriptor.hpp"

namespace assay {

class Spool {
 public:
  /// No stream stands for a line of Assay's own.
  using Reader = std::function<void(std::optional<Stream>, std::string_view)>;

  /// Returns false if memory is full and the file cannot be written. All is still held, but must be taken soon.
  bool hold(JobIndex job, std::optional<Stream> stream, std::string_view bytes);

  /// Passes on what is held for the job, in order, and forgets it.
  void take(JobIndex job, const Reader& read);

  void discard(JobIndex job);

  [[nodiscard]] bool holds(JobIndex job) const { return held_.contains(job); }

 private:
  struct Held {
    std::string newest;
    std::uint64_t segments = 0;
    std::uint64_t first = 0;
    std::uint64_t last = 0;
  };

  void spill(Held& held);

  std::map<JobIndex, Held> held_;
  std::size_t in_memory_ = 0;
  Descriptor file_;
  std::uint64_t file_size_ = 0;
};

}  // namespace assay
