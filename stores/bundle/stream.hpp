// Records in one zstd stream: the form of a bundle, and of what passes between a run and a cluster's node.
//
// A record is its kind (1 byte), its length (4) and its body. Bare bytes may follow one that says how many.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "support/encoding.hpp"

namespace assay {

using ByteSink = std::function<void(std::string_view)>;

/// Gives the next bytes, which are valid until the next call. None is the end.
using ByteSource = std::function<std::string_view()>;

ByteSource bytes_from(int descriptor);

/// Throws `DecodeError` at damage, and unless `compressed` ends exactly where its one zstd frame does.
ByteSource decompressed(ByteSource compressed);

class StreamWriter {
 public:
  StreamWriter(ByteSink sink, int compression_level);
  StreamWriter(const StreamWriter&) = delete;
  StreamWriter& operator=(const StreamWriter&) = delete;
  ~StreamWriter();

  void put_bytes(std::string_view bytes);

  template <Scalar Kind>
  void put(Kind kind, std::string_view body = {}) {
    put_bytes(encode(kind, static_cast<std::uint32_t>(body.size())));
    put_bytes(body);
  }

  /// Lets the reader have all that was put so far.
  void flush();
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Reads bytes that have been decompressed. Throws `DecodeError` if they end too soon.
class StreamReader {
 public:
  StreamReader(ByteSource source, std::size_t largest_record)
      : source_(std::move(source)), largest_record_(largest_record) {}

  /// Shows the next `size` bytes to `take`, a piece at a time.
  void take_bytes(std::uint64_t size, const ByteSink& take);

  /// Reads a record, and gives its kind.
  template <Scalar Kind>
  Kind next() {
    return static_cast<Kind>(read_record());
  }

  [[nodiscard]] const std::string& body() const { return body_; }

  bool at_end();

 private:
  std::uint8_t read_record();
  void read_body(std::size_t size);

  ByteSource source_;
  std::size_t largest_record_;
  std::string_view unread_;
  std::string body_;
};

}  // namespace assay
