// What the server grants its clients. docs/serve.md states each of these.
#pragma once

#include <chrono>
#include <cstddef>

namespace assay::serve_limits {

inline constexpr std::size_t body_bytes = 1'000'000;
inline constexpr std::size_t header_bytes = 32'768;
inline constexpr unsigned connections = 128;

/// Fewer than `connections`, so that listeners cannot crowd out requests.
inline constexpr unsigned event_streams = 32;

/// How long a client may neither send nor take a byte.
inline constexpr std::chrono::seconds silence{15};

inline constexpr std::size_t own_runs = 8;
inline constexpr std::size_t line_bytes = 4096;
inline constexpr std::size_t lines_per_reply = 1000;

}  // namespace assay::serve_limits
