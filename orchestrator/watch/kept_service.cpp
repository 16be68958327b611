#include "orchestrator/watch/kept_service.hpp"

#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "orchestrator/schedule/readiness.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t most_held_output = 1'000'000;

}  // namespace

class KeptService::Loan final : public Process {
 public:
  explicit Loan(std::shared_ptr<KeptService> service) : service_(std::move(service)) { service_->lent_ = true; }

  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  // NOLINTNEXTLINE(bugprone-exception-escape): cancelling a timer does not fail.
  ~Loan() override { give_back(); }

  asio::awaitable<std::variant<Chunk, Exit>> next() override {
    while (service_->lent_ && !service_->offered_ && !service_->exit_) {
      co_await service_->borrower_wakeup_.wait();
    }

    std::variant<Chunk, Exit> next = service_->exit_.value_or(Exit());
    if (const std::optional<Chunk> chunk = std::exchange(service_->offered_, std::nullopt)) {
      bytes_ = chunk->bytes;
      next = Chunk{chunk->stream, bytes_};
      service_->pump_wakeup_.notify();
    }
    co_return next;
  }

  void terminate() override { give_back(); }

  void kill() override { service_->kill(); }

 private:
  void give_back() {
    service_->lent_ = false;
    service_->pump_wakeup_.notify();
    service_->borrower_wakeup_.notify();
  }

  std::shared_ptr<KeptService> service_;
  std::string bytes_;
};

KeptService::KeptService(asio::io_context& context, Job job, const ReportOptions& reports, const SecretMask& mask)
    : context_(&context),
      job_(std::move(job)),
      mode_(reports.output),
      keeps_stdout_(reports.keep_stdout),
      pump_wakeup_(context),
      borrower_wakeup_(context),
      masks_{mask, mask} {
  if (const auto* log = job_.service ? std::get_if<ReadyLog>(&job_.service->ready) : nullptr) {
    awaited_line_.emplace(log->pattern);
  }
}

void KeptService::start(Executor& executor, Launch launch) {
  launch.job = &job_;
  process_ = executor.start(std::move(launch));
  asio::co_spawn(*context_, pump(shared_from_this()), asio::detached);
}

std::unique_ptr<Process> KeptService::share_process() {
  return std::make_unique<Loan>(shared_from_this());
}

void KeptService::terminate() {
  stopping_ = true;
  if (process_) {
    process_->terminate();
  }
}

void KeptService::kill() {
  stopping_ = true;
  if (process_) {
    process_->kill();
  }
}

bool KeptService::is_up() const {
  const auto* port = job_.service ? std::get_if<ReadyPort>(&job_.service->ready) : nullptr;
  return !has_ended() && !awaited_line_ && (port == nullptr || port_is_open(port->number));
}

asio::awaitable<void> KeptService::pump(std::shared_ptr<KeptService> self) {
  std::variant<Chunk, Exit> next = co_await self->process_->next();
  while (const Chunk* chunk = std::get_if<Chunk>(&next)) {
    if (self->awaited_line_ && self->awaited_line_->feed(chunk->stream, chunk->bytes)) {
      self->awaited_line_.reset();
    }

    self->offered_ = *chunk;
    self->borrower_wakeup_.notify();
    while (self->offered_ && self->lent_) {
      co_await self->pump_wakeup_.wait();
    }
    if (std::exchange(self->offered_, std::nullopt)) {
      self->show(*chunk);
    }
    next = co_await self->process_->next();
  }

  self->process_.reset();
  self->tell_of_end(std::get<Exit>(next));
  self->exit_ = std::get<Exit>(std::move(next));
  self->borrower_wakeup_.notify();
}

void KeptService::show(const Chunk& chunk) {
  show_masked(chunk.stream, masks_.at(side_of(chunk.stream)).feed(chunk.bytes));
}

void KeptService::show_masked(Stream stream, std::string_view bytes) {
  const std::size_t source = side_of(stream);
  std::string& held = held_.at(keeps_stdout_ ? 1 : source);

  if (mode_ == OutputMode::raw) {
    held += bytes;
  } else if (mode_ != OutputMode::none) {
    lines_.at(source).feed(
        bytes, [&](std::string_view line) { held += fmt::format("{} | {}\n", printable(job_.name), line); });
  }
  if (!holding_ || held.size() > most_held_output) {
    write_held();
  }
}

void KeptService::tell_of_end(const Exit& exit) {
  for (const Stream stream : {Stream::out, Stream::err}) {
    show_masked(stream, masks_.at(side_of(stream)).finish());
    if (!lines_.at(side_of(stream)).unfinished().empty()) {
      show_masked(stream, "\n");
    }
  }

  if (!lent_ && !stopping_) {
    const std::string cause = exit.error.empty() ? fmt::format("status {}", exit.code) : exit.error;
    held_[1] +=
        fmt::format("assay: the service {} ended ({}); the next edit starts it again\n", printable(job_.name), cause);
  }
  if (!holding_) {
    write_held();
  }
}

void KeptService::hold_output() {
  holding_ = ::isatty(STDOUT_FILENO) == 1 || ::isatty(STDERR_FILENO) == 1;
}

void KeptService::release_output() {
  holding_ = false;
  write_held();
}

void KeptService::write_held() {
  for (std::FILE* file : {stdout, stderr}) {
    const std::string text = std::exchange(held_.at(file == stdout ? 0 : 1), {});
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), file));
    static_cast<void>(std::fflush(file));
  }
}

}  // namespace assay
