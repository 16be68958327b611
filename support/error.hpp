// The one way of reporting errors: an exception whose message names the cause, for a person to read.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <utility>

namespace assay {

class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Wrong usage or configuration. Nothing has run, and the exit status is 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A failed system call. The message ends with the system's own words.
class SystemError : public Error {
 public:
  SystemError(int code, const std::string& what);

  [[nodiscard]] int code() const { return code_; }

 private:
  int code_;
};

/// Throws the current `errno`.
template <typename... Args>
[[noreturn]] void throw_errno(fmt::format_string<Args...> format, Args&&... args) {
  const int code = errno;
  throw SystemError(code, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace assay
