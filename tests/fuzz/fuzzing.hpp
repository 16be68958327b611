// What the fuzzers share. Each defines `fuzz`, which passes by returning: any exception that escapes is a finding.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <source_location>
#include <string_view>

#include "support/encoding.hpp"

namespace assay::test {

void fuzz(std::string_view input);

inline void insist(bool holds, const std::source_location& where = std::source_location::current()) {
  if (!holds) {
    std::fprintf(stderr, "%s:%u: a property does not hold\n", where.file_name(), where.line());
    std::abort();
  }
}

inline FuzzedDataProvider choices_from(std::string_view input) {
  return {reinterpret_cast<const std::uint8_t*>(input.data()), input.size()};
}

/// Any bytes are either refused, or give a record of their own size that survives being stored again.
template <typename T>
void check_decoding(std::string_view bytes) {
  std::string again;
  try {
    again = encode(decode<T>(bytes));
  } catch (const DecodeError&) {
    return;
  }

  insist(again.size() == bytes.size());
  insist(encode(decode<T>(again)) == again);
}

}  // namespace assay::test

// NOLINTNEXTLINE(misc-definitions-in-headers): each program includes this once.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  assay::test::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
