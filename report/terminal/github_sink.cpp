#include "report/terminal/github_sink.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/digest.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// A longer line is not kept back, and so is taken for a command without looking.
constexpr std::size_t longest_inspected_line = 65536;

std::string workflow_escaped(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char byte : valid_utf8(text)) {
    const bool plain = special.find(byte) == std::string_view::npos;
    escaped += plain ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned>(byte));
  }
  return escaped;
}

/// The runner ends a line at a carriage return too, and trims Unicode's white space, for which any byte outside
/// visible ASCII stands here.
bool is_workflow_command(std::string_view line) {
  if (line.find("::") == std::string_view::npos && line.find("##[") == std::string_view::npos) {
    return false;
  }

  return std::ranges::any_of(split(line, '\r'), [](std::string_view row) {
    const auto* start = std::ranges::find_if(row, [](char byte) { return byte > ' ' && byte <= '~'; });
    const std::string_view text(start, row.end());
    return !text.starts_with("::add-mask::") && (text.starts_with("::") || text.find("##[") != std::string_view::npos);
  });
}

}  // namespace

std::string workflow_command(std::string_view name, std::string_view message, const WorkflowProperties& properties) {
  std::string command = fmt::format("::{}", name);
  char separator = ' ';
  for (const auto& [key, value] : properties) {
    command += fmt::format("{}{}={}", std::exchange(separator, ','), key, workflow_escaped(value, "%\r\n:,"));
  }
  return command + "::" + workflow_escaped(message, "%\r\n");
}

void GitHubSink::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, std::min(bytes.size() - 1, bytes.find('\n')) + 1);
    line_ += piece;
    bytes.remove_prefix(piece.size());

    if (piece.ends_with('\n') || line_.size() > longest_inspected_line) {
      pass_line(piece.ends_with('\n'));
    }
  }
}

void GitHubSink::pass_line(bool finished) {
  if (token_.empty() && (!finished || is_workflow_command(line_))) {
    token_ = random_hex(16);
    file_->write(workflow_command("stop-commands", token_) + '\n');
  }

  file_->write(line_);
  line_.clear();

  if (finished && !token_.empty()) {
    file_->write(workflow_command(std::exchange(token_, {}), "") + '\n');
  }
}

}  // namespace assay
