// One service's process, which outlives the rounds that borrow it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "jobs/problems/lines.hpp"
#include "jobs/problems/scanner.hpp"
#include "report/reporters.hpp"
#include "sandbox/executor.hpp"
#include "sandbox/executors/secret_mask.hpp"
#include "sandbox/wakeup.hpp"

namespace assay {

class KeptService : public std::enable_shared_from_this<KeptService> {
 public:
  KeptService(asio::io_context& context, Job job, const ReportOptions& reports, const SecretMask& mask);

  void start(Executor& executor, Launch launch);

  /// To the borrower, the process ends with status 0 as soon as it is told to.
  std::unique_ptr<Process> share_process();

  void terminate();
  void kill();

  /// A live view owns the terminal during a round, so until `release_output` lines are gathered, within a limit.
  void hold_output();
  void release_output();

  [[nodiscard]] bool is_lent() const { return lent_; }

  [[nodiscard]] bool has_ended() const { return exit_.has_value(); }

  /// Whether it runs and has opened its port or printed its line. A command can simply be asked again.
  [[nodiscard]] bool is_up() const;

 private:
  class Loan;

  static asio::awaitable<void> pump(std::shared_ptr<KeptService> self);
  void show(const Chunk& chunk);
  void show_masked(Stream stream, std::string_view bytes);
  void tell_of_end(const Exit& exit);
  void write_held();

  asio::io_context* context_;
  Job job_;
  OutputMode mode_;
  bool keeps_stdout_;
  std::unique_ptr<Process> process_;
  std::optional<Exit> exit_;
  bool stopping_ = false;

  bool lent_ = false;
  std::optional<Chunk> offered_;  ///< The pump waits until the borrower has taken it, or has gone.
  Wakeup pump_wakeup_;
  Wakeup borrower_wakeup_;

  std::optional<LineWatch> awaited_line_;
  std::array<SecretMask, 2> masks_;  ///< For what it prints between loans, which no round captures.
  std::array<PlainLines, 2> lines_;
  std::array<std::string, 2> held_;
  bool holding_ = false;
};

}  // namespace assay
