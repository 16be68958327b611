// What a step says to the run. A thread of its own keeps saying that it is alive, whatever the step is busy with.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "fleet/protocol.hpp"
#include "stores/bundle/stream.hpp"

namespace assay {

class HeartbeatStream {
 public:
  HeartbeatStream();
  HeartbeatStream(const HeartbeatStream&) = delete;
  HeartbeatStream& operator=(const HeartbeatStream&) = delete;
  ~HeartbeatStream();

  /// The run has it at once.
  void send(StepRecord kind, std::string_view body = {});

  /// It goes with whatever is said next.
  void put(StepRecord kind, std::string_view body);

 private:
  void send_heartbeats();

  std::mutex mutex_;
  std::condition_variable ending_;
  bool is_ending_ = false;
  StreamWriter stream_;
  std::thread thread_;  ///< Last, since it uses all the rest.
};

}  // namespace assay
