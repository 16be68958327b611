// Keeps the runner of GitHub Actions from taking a job's lines for workflow commands.
//
// The runner obeys a line that starts with `::` or holds `##[`. Such a line is put between `stop-commands` and a random
// token, so it is shown as it is and does nothing. `add-mask` alone gets through, since showing it would show a secret.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/terminal/text_sink.hpp"

namespace assay {

using WorkflowProperties = std::vector<std::pair<std::string_view, std::string>>;

/// "::error file=a.c,line=3::message", whatever the values hold.
std::string workflow_command(std::string_view name, std::string_view message,
                             const WorkflowProperties& properties = {});

class GitHubSink : public TextSink {
 public:
  explicit GitHubSink(FileSink& file) : file_(&file) {}

  /// An unfinished line is kept back. The runner would not show it yet either.
  void write(std::string_view bytes) override;

  void flush() override { file_->flush(); }

 private:
  void pass_line(bool finished);

  FileSink* file_;
  std::string line_;
  std::string token_;  ///< Not empty while commands are stopped.
};

}  // namespace assay
