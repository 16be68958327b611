// Facts about this machine and process that can change what a program does.
#pragma once

#include <string_view>

namespace assay {

constexpr std::string_view platform_name() {
#ifdef __aarch64__
  return "linux/arm64";
#else
  return "linux/amd64";
#endif
}

/// Asking means setting it for a moment, so the first call has to come before any second thread.
unsigned process_umask();

}  // namespace assay
