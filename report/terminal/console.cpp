#include "report/terminal/console.hpp"

#include <optional>

#include "report/report_environment.hpp"
#include "report/terminal/github_sink.hpp"
#include "report/terminal/live_view.hpp"
#include "support/diagnostics.hpp"
#include "support/file_status.hpp"

namespace assay {
namespace {

bool lead_to_one_file(int left, int right) {
  const FileStatus first = status_of("", left);
  const FileStatus second = status_of("", right);
  return first.device == second.device && first.inode == second.inode;
}

/// Then nothing that we write there comes back to the terminal, as it may through a pipe.
bool is_regular_file(int descriptor) {
  return status_of("", descriptor).kind == FileKind::file;
}

/// The length of the first line, or of its first part if a carriage return starts it over.
std::size_t first_row_length(std::string_view bytes) {
  const std::string_view line = bytes.substr(0, std::min(bytes.size() - 1, bytes.find('\n')) + 1);
  return std::min(line.size(), line.find_first_not_of("\r\n", line.find('\r')));
}

}  // namespace

struct Console::Channel {
  Channel(int descriptor, bool guarded)
      : file(descriptor), terminal(::isatty(descriptor) != 0), colour(terminal && allows_colour()) {
    if (guarded) {
      sink = &github.emplace(file);
    }
  }

  void end_line() {
    if (unfinished_by) {
      sink->write("\n");
      unfinished_by.reset();
    }
  }

  /// Returns whether the line is fresh.
  bool hand_to(JobIndex job) {
    if (unfinished_by != job) {
      end_line();
    }
    return !unfinished_by;
  }

  void write(JobIndex job, std::string_view bytes) {
    sink->write(bytes);
    unfinished_by = bytes.ends_with('\n') ? std::nullopt : std::optional(job);
  }

  FileSink file;
  bool terminal;
  bool colour;
  std::optional<GitHubSink> github;
  std::optional<LiveView> live;
  TextSink* sink = &file;
  std::optional<JobIndex> unfinished_by;
};

Console::Console(const ConsoleOptions& options) : options_(options) {
  const bool guarded = options.github && !options.raw;
  err_ = std::make_unique<Channel>(options.err, guarded);
  if (!lead_to_one_file(options.out, options.err)) {
    out_ = std::make_unique<Channel>(options.out, guarded);
  }

  const bool alone = (!out_ || is_regular_file(options.out)) && !diagnostics_enabled();
  if (err_->colour && alone && !options.raw && !options.github) {
    err_->sink = &err_->live.emplace(err_->file);
  }
}

Console::~Console() {
  flush();
}

void Console::print(JobIndex job, Stream stream, std::string_view bytes) {
  if (bytes.empty()) {
    return;
  }

  Channel& channel = turn_to(channel_of(stream));
  if (!options_.raw) {
    channel.hand_to(job);
  }
  channel.write(job, bytes);
}

void Console::print_prefixed(JobIndex job, Stream stream, std::string_view bytes, std::string_view prefix) {
  Channel& channel = turn_to(channel_of(stream));
  for (bool first = true; !bytes.empty(); first = false) {
    if (channel.hand_to(job) || !first) {
      channel.sink->write(prefix);
    }

    const std::string_view row = bytes.substr(0, first_row_length(bytes));
    channel.write(job, row);
    bytes.remove_prefix(row.size());
  }
}

void Console::end_line(JobIndex job, Stream stream) {
  if (Channel& channel = channel_of(stream); channel.unfinished_by == job) {
    channel.end_line();
  }
}

void Console::say(std::string_view line) {
  turn_to(*err_);
  err_->end_line();
  err_->sink->write(line);
  err_->sink->write("\n");
}

void Console::command(std::string_view line) {
  if (!options_.github) {
    return;
  }
  if (options_.raw) {
    say(line);
    return;
  }

  Channel& channel = turn_to(channel_of(Stream::out));
  channel.end_line();
  channel.file.write(line);
  channel.file.write("\n");
}

void Console::flush() {
  if (out_) {
    out_->sink->flush();
  }
  err_->sink->flush();
}

void Console::check() const {
  if (out_) {
    out_->file.check();
  }
  err_->file.check();
}

Palette Console::palette(Stream stream) const {
  return {channel_of(stream).colour};
}

EscapeFilter Console::escape_filter(Stream stream) const {
  return EscapeFilter(channel_of(stream).colour ? KeptEscapes::colours : KeptEscapes::none);
}

LiveView* Console::live_view() const {
  return err_->live ? &*err_->live : nullptr;
}

/// GitHub's runner reads its two pipes in no fixed order, so a group holds together only if all of it is in one.
Console::Channel& Console::channel_of(Stream stream) const {
  const bool to_out = stream == Stream::out || (options_.github && !options_.raw);
  return to_out && out_ ? *out_ : *err_;
}

/// Two pipes keep no order between them anyway. A terminal does, so there the other channel's text goes first.
Console::Channel& Console::turn_to(Channel& channel) {
  if (current_ != nullptr && current_ != &channel && (current_->terminal || channel.terminal)) {
    current_->sink->flush();
  }
  current_ = &channel;
  return channel;
}

}  // namespace assay
