#include "support/diagnostics.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

namespace assay {
namespace {

/// Null until asked for, so that a quiet run pays nothing.
std::unique_ptr<spdlog::logger>& logger() {
  static std::unique_ptr<spdlog::logger> instance;
  return instance;
}

}  // namespace

void enable_diagnostics() {
  logger() = std::make_unique<spdlog::logger>("assay", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger()->set_pattern("%H:%M:%S.%f %l: %v");
  logger()->set_level(spdlog::level::debug);
}

bool diagnostics_enabled() {
  return logger() != nullptr;
}

void write_diagnostic(std::string_view message) {
  logger()->debug("{}", message);
}

}  // namespace assay
