// A job's output. What is shown of it, and the problems found in it, must not depend on where its chunks are cut.
#include "jobs/problems/matcher.hpp"
#include "jobs/problems/scanner.hpp"
#include "support/escapes.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace assay::test {
namespace {

struct Reading {
  std::string shown;
  std::vector<Problem> problems;

  bool operator==(const Reading&) const = default;
};

Reading read_in_chunks(std::string_view output, std::size_t size) {
  Job job;
  for (const std::string& name : builtin_matcher_names()) {
    job.problems.push_back(builtin_matcher(name));
  }

  ProblemScanner scanner(job, "/no-such-workspace");
  EscapeFilter filter(KeptEscapes::colours);
  std::string shown;
  std::string scratch;
  for (std::size_t start = 0; start < output.size(); start += size) {
    scanner.feed(Stream::out, output.substr(start, size));
    shown += filter.filter(output.substr(start, size), scratch);
  }

  return {shown, scanner.finish()};
}

}  // namespace

void fuzz(std::string_view input) {
  insist(read_in_chunks(input, input.size()) == read_in_chunks(input, 1 + input.size() % 7));
}

}  // namespace assay::test
