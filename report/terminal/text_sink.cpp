#include "report/terminal/text_sink.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "support/descriptor.hpp"
#include "support/error.hpp"

namespace assay {
namespace {

constexpr std::size_t sink_direct_size = 16384;
constexpr std::size_t sink_buffer_size = 65536;

/// A larger pipe means fewer switches between us and its reader. It counts against the user's quota, so only an sink
/// that has carried this much asks for it.
constexpr int large_pipe_size = 1 << 20;

}  // namespace

void FileSink::write(std::string_view bytes) {
  const bool direct = bytes.size() >= sink_direct_size;
  if (direct || buffer_.size() + bytes.size() > sink_buffer_size) {
    FileSink::flush();
  }

  if (direct) {
    send(bytes);
  } else {
    buffer_ += bytes;
  }
}

void FileSink::flush() {
  send(buffer_);
  buffer_.clear();
}

void FileSink::check() const {
  const bool reader_has_gone = failure_ == EPIPE || failure_ == ECONNRESET || failure_ == EIO;
  if (failure_ != 0 && !reader_has_gone) {
    throw SystemError(
        failure_, descriptor_ == STDERR_FILENO ? "cannot write to standard error" : "cannot write to standard output");
  }
}

void FileSink::send(std::string_view bytes) {
  if (failure_ != 0) {
    return;
  }
  if (sent_ < large_pipe_size && sent_ + bytes.size() >= large_pipe_size) {
    ::fcntl(descriptor_, F_SETPIPE_SZ, large_pipe_size);
  }
  sent_ += bytes.size();

  try {
    write_all(descriptor_, bytes);
  } catch (const SystemError& error) {
    failure_ = error.code();
  }
}

}  // namespace assay
