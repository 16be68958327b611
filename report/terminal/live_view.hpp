// The rows below the transcript that show what is running, in a terminal.
//
// Between draws the cursor rests at the view's top left. However a resize rewraps the rows, the terminal keeps the
// cursor on that character, so "erase from here down" removes the view and nothing else. No mode is left set between
// draws either, so even SIGKILL leaves the terminal usable.
//
// The transcript gets only whole lines. A job's unfinished line is the view's first row until its end arrives.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "jobs/events.hpp"
#include "report/terminal/progress.hpp"
#include "report/terminal/text_sink.hpp"

namespace assay {

class LiveView : public TextSink {
 public:
  explicit LiveView(FileSink& terminal) : terminal_(&terminal) {}

  ~LiveView() override;

  /// The view is up from shortly after `RunStarted` until `RunFinished`.
  void on(const Event& event);

  void write(std::string_view bytes) override;
  void flush() override;

 private:
  void tick();
  void stop();

  // These need the mutex.
  void repaint();
  std::string take_finished_text();
  [[nodiscard]] std::string drawing() const;

  std::mutex mutex_;
  std::condition_variable stopped_;
  std::thread ticker_;

  FileSink* terminal_;
  Progress progress_;
  Stopwatch clock_;
  std::string pending_;
  bool running_ = false;
  bool wanted_ = false;  ///< The run has lasted long enough to be worth a view.
  bool drawn_ = false;
  bool mid_line_ = false;  ///< A line too long to hold is on the screen, unfinished, so there is no place for a view.
};

}  // namespace assay
