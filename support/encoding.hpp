// The binary form of stored records and of messages between our processes.
//
// Numbers are little-endian and of their type's width. A string or list follows its 32-bit length, and an optional
// follows a byte that says whether it is there. A struct is its fields in order, which it names once for both ways:
//
//     static auto fields(auto& self, auto visit) { return visit(self.name, self.size); }
//
// Equal values have equal bytes, so the form can be hashed. Decoding checks every length and throws `DecodeError`.
#pragma once

#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "support/error.hpp"

namespace assay {

static_assert(std::endian::native == std::endian::little);

class DecodeError : public Error {
 public:
  using Error::Error;
};

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <typename T>
concept Record = requires(T& value) { T::fields(value, [](auto&...) {}); };

/// The last field of a record that is stored by itself, added after a release. The records of that release just end.
template <typename T>
struct Trailing : std::optional<T> {};

class Encoder {
 public:
  template <typename... Values>
  Encoder& operator()(const Values&... values) {
    (put(values), ...);
    return *this;
  }

  std::string take() { return std::move(bytes_); }

 private:
  void put(const Scalar auto& value) { bytes_.append(reinterpret_cast<const char*>(&value), sizeof value); }

  void put(std::string_view text) {
    put(static_cast<std::uint32_t>(text.size()));
    bytes_ += text;
  }

  template <std::size_t size>
  void put(const std::array<char, size>& bytes) {
    bytes_.append(bytes.data(), size);
  }

  template <typename Count, typename Period>
  void put(const std::chrono::duration<Count, Period>& duration) {
    put(duration.count());
  }

  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) {
      put(*value);
    }
  }

  template <typename T>
  void put(const Trailing<T>& value) {
    if (value) {
      put(*value);
    }
  }

  template <typename T>
  void put(const std::vector<T>& values) {
    put(static_cast<std::uint32_t>(values.size()));
    for (const T& value : values) {
      put(value);
    }
  }

  template <Record T>
  void put(const T& record) {
    T::fields(record, [this](const auto&... values) { (*this)(values...); });
  }

  std::string bytes_;
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  template <typename... Values>
  Decoder& operator()(Values&... values) {
    (get(values), ...);
    return *this;
  }

  [[nodiscard]] bool done() const { return rest_.empty(); }

 private:
  std::string_view next(std::size_t size) {
    if (size > rest_.size()) {
      throw DecodeError("a record is cut short");
    }
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  template <typename T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  void get(Scalar auto& value) { next(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value); }

  void get(bool& value) { value = next<std::uint8_t>() != 0; }

  void get(std::string& text) { text = next(next<std::uint32_t>()); }

  template <std::size_t size>
  void get(std::array<char, size>& bytes) {
    next(size).copy(bytes.data(), size);
  }

  template <typename Count, typename Period>
  void get(std::chrono::duration<Count, Period>& duration) {
    duration = std::chrono::duration<Count, Period>(next<Count>());
  }

  template <typename T>
  void get(std::optional<T>& value) {
    value.reset();
    if (next<bool>()) {
      get(value.emplace());
    }
  }

  template <typename T>
  void get(Trailing<T>& value) {
    value.reset();
    if (!done()) {
      get(value.emplace());
    }
  }

  template <typename T>
  void get(std::vector<T>& values) {
    // A false count must not buy memory that the bytes do not back.
    const std::size_t count = next<std::uint32_t>();
    values.clear();
    values.reserve(std::min(count, 4 * rest_.size() / sizeof(T)));
    while (values.size() < count) {
      get(values.emplace_back());
    }
  }

  template <Record T>
  void get(T& record) {
    T::fields(record, [this](auto&... values) { (*this)(values...); });
  }

  std::string_view rest_;
};

template <typename... Values>
std::string encode(const Values&... values) {
  return Encoder()(values...).take();
}

template <typename T>
T decode(std::string_view bytes) {
  T value{};
  if (!Decoder(bytes)(value).done()) {
    throw DecodeError("a record is longer than its fields");
  }
  return value;
}

}  // namespace assay
