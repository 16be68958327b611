// The options that choose a run's reports. `run` and `verify` share them.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "report/reporters.hpp"

namespace assay {

class ReportFlags {
 public:
  /// `--output`, `--format`, `--junit`, `--sarif`, `--trace` and `--notify`. They point into this object.
  std::vector<Option> options();

  /// Once the command line has been read.
  [[nodiscard]] ReportOptions chosen() const;

  [[nodiscard]] bool json() const { return format_ == "json"; }

 private:
  ReportOptions reports_;
  std::string output_ = "grouped";
  std::string format_ = "text";
};

}  // namespace assay
