// Where the transcript's bytes leave the process.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay {

class TextSink {
 public:
  TextSink() = default;
  TextSink(const TextSink&) = delete;
  TextSink& operator=(const TextSink&) = delete;
  virtual ~TextSink() = default;

  virtual void write(std::string_view bytes) = 0;
  virtual void flush() = 0;
};

/// Gathers small writes, and passes large ones on without a copy. After a failure it drops everything.
class FileSink : public TextSink {
 public:
  explicit FileSink(int descriptor) : descriptor_(descriptor) {}

  void write(std::string_view bytes) override;
  void flush() override;

  /// Throws if output was lost, unless that was because its reader had gone.
  void check() const;

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  void send(std::string_view bytes);

  int descriptor_;
  std::string buffer_;
  std::uint64_t sent_ = 0;
  int failure_ = 0;
};

}  // namespace assay
