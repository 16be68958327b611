#include "sandbox/executors/secret_mask.hpp"

#include <asio/use_awaitable.hpp>

#include <algorithm>
#include <optional>

#include "sandbox/executor.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t shortest_secret = 8;

class MaskedProcess : public Process {
 public:
  MaskedProcess(std::unique_ptr<Process> inner, const SecretMask& mask)
      : inner_(std::move(inner)), out_(mask), err_(mask) {}

  asio::awaitable<void> started() override { return inner_->started(); }

  asio::awaitable<std::variant<Chunk, Exit>> next() override {
    while (!exit_) {
      auto step = co_await inner_->next();
      if (const auto* chunk = std::get_if<Chunk>(&step)) {
        masked_ = mask_of(chunk->stream).feed(chunk->bytes);
        if (!masked_.empty()) {
          co_return Chunk{chunk->stream, masked_};
        }
      } else {
        exit_ = std::get<Exit>(std::move(step));
      }
    }
    co_return next_after_exit(*exit_);
  }

  void terminate() override { inner_->terminate(); }

  void kill() override { inner_->kill(); }

 private:
  SecretMask& mask_of(Stream stream) { return stream == Stream::out ? out_ : err_; }

  std::variant<Chunk, Exit> next_after_exit(const Exit& exit) {
    for (const Stream stream : {Stream::out, Stream::err}) {
      masked_ = mask_of(stream).finish();
      if (!masked_.empty()) {
        return Chunk{stream, masked_};
      }
    }
    return exit;
  }

  std::unique_ptr<Process> inner_;
  SecretMask out_;
  SecretMask err_;
  std::string masked_;
  std::optional<Exit> exit_;
};

class MaskingExecutor : public Executor {
 public:
  MaskingExecutor(std::shared_ptr<Executor> inner, SecretMask mask)
      : inner_(std::move(inner)), mask_(std::move(mask)) {}

  std::unique_ptr<Process> start(Launch launch) override {
    return std::make_unique<MaskedProcess>(inner_->start(std::move(launch)), mask_);
  }

 private:
  std::shared_ptr<Executor> inner_;
  SecretMask mask_;
};

}  // namespace

SecretMask::SecretMask(const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    for (std::string_view line : split(value, '\n')) {
      line.remove_suffix(line.ends_with('\r') ? 1 : 0);
      if (line.size() >= shortest_secret) {
        secrets_.emplace_back(line);
        first_bytes_.set(static_cast<unsigned char>(line.front()));
      }
    }
  }
  std::ranges::sort(secrets_, std::greater(), &std::string::size);
}

std::string SecretMask::scan(std::string_view bytes, bool at_end) {
  const std::string text = std::exchange(held_, {}).append(bytes);
  std::string masked;
  masked.reserve(text.size());

  for (std::string_view rest = text; !rest.empty();) {
    const auto could_be_here = [&](const std::string& secret) {
      return rest.starts_with(secret) || (!at_end && secret.starts_with(rest));
    };
    const bool may_start = first_bytes_[static_cast<unsigned char>(rest.front())];
    const auto secret = may_start ? std::ranges::find_if(secrets_, could_be_here) : secrets_.end();

    if (secret == secrets_.end()) {
      masked += rest.front();
      rest.remove_prefix(1);
    } else if (secret->size() <= rest.size()) {
      masked += "***";
      rest.remove_prefix(secret->size());
    } else {
      held_ = std::exchange(rest, {});
    }
  }
  return masked;
}

std::shared_ptr<Executor> with_secrets_masked(std::shared_ptr<Executor> inner, SecretMask mask) {
  return mask.empty() ? std::move(inner) : std::make_shared<MaskingExecutor>(std::move(inner), std::move(mask));
}

}  // namespace assay
