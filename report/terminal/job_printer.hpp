// The pieces that every arrangement of the transcript is made of.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <unordered_map>

#include "jobs/events.hpp"
#include "report/terminal/console.hpp"

namespace assay {

class JobPrinter {
 public:
  JobPrinter(const Plan& plan, Console& console) : plan_(&plan), console_(&console) {}

  /// Pads the names before lines to one width.
  void align_prefixes();

  /// Prints the heading. Under GitHub Actions, a block that `folds` is a group.
  void open_block(JobIndex job, bool restored, bool folds);
  void close_block();

  /// Output within a block. No stream stands for a line of Assay's own.
  void print(JobIndex job, std::optional<Stream> stream, std::string_view bytes);

  /// Output outside a block: whole lines, each after the job's name.
  void print_prefixed(JobIndex job, std::optional<Stream> stream, std::string_view bytes);

  /// Prints what is left of the job's last lines, and forgets the job.
  void end_output(JobIndex job);

  /// "build: started".
  [[nodiscard]] std::string remark(JobIndex job, std::string_view text) const;

  /// "build: passed in 812ms".
  [[nodiscard]] std::string closing_line(JobIndex job, const JobResult& result) const;

 private:
  struct Flow {
    Stream stream;
    EscapeFilter escapes;
    std::string unfinished;
    std::string prefix;
  };

  Flow& flow_of(JobIndex job, Stream stream);
  void print_unfinished(JobIndex job, Flow& flow);

  const Plan* plan_;
  Console* console_;
  std::unordered_map<JobIndex, std::array<Flow, 2>> flows_;
  std::string scratch_;
  std::size_t name_width_ = 1;
  bool in_group_ = false;
};

}  // namespace assay
