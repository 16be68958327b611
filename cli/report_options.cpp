#include "cli/report_options.hpp"

#include <algorithm>
#include <array>

namespace assay {
namespace {

/// In the order of `OutputMode`.
constexpr std::array<std::string_view, 5> output_mode_names{"grouped", "stream", "errors", "raw", "none"};

}  // namespace

std::vector<Option> ReportFlags::options() {
  return {{"--output", "How to show what jobs print; grouped by default", &output_, "MODE",
           std::vector<std::string>(output_mode_names.begin(), output_mode_names.end())},
          format_option(format_),
          {"--junit", "Write a JUnit report, with a test case for each job", &reports_.junit_file, "FILE"},
          {"--sarif", "Write the problems that matchers found as SARIF", &reports_.sarif_file, "FILE"},
          {"--trace", "Write a timeline that Perfetto and Chrome open", &reports_.trace_file, "FILE"},
          {"--notify", "Send a desktop notification at the end", &reports_.notify}};
}

ReportOptions ReportFlags::chosen() const {
  ReportOptions options = reports_;
  options.output = static_cast<OutputMode>(std::ranges::find(output_mode_names, output_) - output_mode_names.begin());
  options.keep_stdout = json();
  return options;
}

}  // namespace assay
