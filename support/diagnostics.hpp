// What `-v` prints. It goes through spdlog, whose headers stay out of every other file.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace assay {

void enable_diagnostics();
bool diagnostics_enabled();
void write_diagnostic(std::string_view message);

template <typename... Args>
void diagnose(fmt::format_string<Args...> format, Args&&... args) {
  if (diagnostics_enabled()) {
    write_diagnostic(fmt::format(format, std::forward<Args>(args)...));
  }
}

}  // namespace assay
