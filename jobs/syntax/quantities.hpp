// Times and sizes as people write them. Zero, and whatever is malformed or absurdly large, gives nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "support/clock.hpp"

namespace assay {

/// "500ms", "1.5s", "1h30m". The unit is required.
std::optional<Duration> parse_duration(std::string_view text);

/// "2GB", "512 MiB", or a count of bytes.
std::optional<std::uint64_t> parse_size(std::string_view text);

}  // namespace assay
