// Standard output and standard error, shared by the jobs and by Assay's own lines.
//
// One writer's text never continues another's unfinished line. If both descriptors lead to one file, they are one
// channel here too, so that order is kept.
#pragma once

#include <unistd.h>

#include <memory>
#include <string_view>

#include "jobs/events.hpp"
#include "report/terminal/palette.hpp"
#include "report/terminal/text_sink.hpp"
#include "support/escapes.hpp"

namespace assay {

class LiveView;

struct ConsoleOptions {
  int out = STDOUT_FILENO;  ///< For jobs' standard output. It may be `err`.
  int err = STDERR_FILENO;
  bool raw = false;     ///< Nothing may be put among jobs' bytes.
  bool github = false;  ///< The reader is the runner of GitHub Actions.
};

class Console {
 public:
  explicit Console(const ConsoleOptions& options = {});
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  /// A job's bytes, as they are.
  void print(JobIndex job, Stream stream, std::string_view bytes);

  /// The same, with `prefix` at the start of each line.
  void print_prefixed(JobIndex job, Stream stream, std::string_view bytes, std::string_view prefix);

  /// Ends the line that the job left unfinished, if there is one.
  void end_line(JobIndex job, Stream stream);

  /// Assay's own line, on standard error.
  void say(std::string_view line);

  /// A workflow command, if the reader is GitHub's runner.
  void command(std::string_view line);

  void flush();

  /// Throws if output was lost.
  void check() const;

  /// For text that goes to this stream.
  [[nodiscard]] Palette palette(Stream stream = Stream::err) const;
  [[nodiscard]] EscapeFilter escape_filter(Stream stream) const;

  [[nodiscard]] bool is_github() const { return options_.github; }

  /// Null unless a person is watching a terminal that we have to ourselves.
  [[nodiscard]] LiveView* live_view() const;

 private:
  struct Channel;

  [[nodiscard]] Channel& channel_of(Stream stream) const;
  Channel& turn_to(Channel& channel);

  ConsoleOptions options_;
  std::unique_ptr<Channel> err_;
  std::unique_ptr<Channel> out_;  ///< Null if it is the same file.
  Channel* current_ = nullptr;
};

}  // namespace assay
