// Feeds output to a matcher, and gives its problems as text that a test can compare.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "jobs/problems/matcher.hpp"
#include "jobs/problems/scanner.hpp"

namespace assay::test {

using ProblemLines = std::vector<std::string>;

/// "file:line:column severity code message", with `-` for what is absent.
inline ProblemLines problem_lines(const std::vector<Problem>& problems) {
  const auto position = [](std::optional<std::uint32_t> number) { return number ? std::to_string(*number) : "-"; };

  ProblemLines lines;
  for (const Problem& problem : problems) {
    lines.push_back(fmt::format("{}:{}:{} {} {} {}", problem.file, position(problem.line), position(problem.column),
                                name_of(problem.severity), problem.code.value_or("-"), problem.message));
  }
  return lines;
}

inline ProblemLines scan_in_chunks(const Job& job, const std::string& root, std::string_view output, std::size_t size) {
  ProblemScanner scanner(job, root);
  for (std::size_t at = 0; at < output.size(); at += size) {
    scanner.feed(Stream::out, output.substr(at, size));
  }
  return problem_lines(scanner.finish());
}

}  // namespace assay::test
