// Turns a job's output into problems, as it streams.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/events.hpp"

namespace assay {

class ProblemScanner {
 public:
  ProblemScanner(const Job& job, const std::string& root);
  ProblemScanner(const ProblemScanner&) = delete;
  ProblemScanner& operator=(const ProblemScanner&) = delete;
  ~ProblemScanner();

  /// Costs nothing for a job without matchers.
  void feed(Stream stream, std::string_view bytes);
  std::vector<Problem> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Looks for one line, such as a service's "ready", with colours and line ends taken off.
class LineWatch {
 public:
  /// Throws an `Error` that says what is wrong with the regular expression.
  explicit LineWatch(const std::string& pattern);
  LineWatch(const LineWatch&) = delete;
  LineWatch& operator=(const LineWatch&) = delete;
  ~LineWatch();

  /// Whether the line has been seen by now. An unfinished line counts.
  bool feed(Stream stream, std::string_view bytes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Bytes that differ whenever two matchers could find different problems. They go into cache keys.
std::string_view identity_of(const Matcher& matcher);

}  // namespace assay
