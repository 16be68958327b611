// Small work on text: values as people read them, and the pieces of what they or programs wrote.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/clock.hpp"

namespace assay {

/// "812ms", "3.2s", "4m05s".
std::string format_duration(Duration duration);

/// "512 B", "1.5 MB", in powers of 1000.
std::string format_size(std::uint64_t bytes);

/// RFC 3339 in UTC, to the millisecond.
std::string format_timestamp(Timestamp time);

/// "1 job", "2 jobs".
std::string counted(std::size_t count, std::string_view one, std::string_view many = {});

/// Valid UTF-8 with no control characters: any such byte is spelled `\xNN`. For names and paths in any message.
std::string printable(std::string_view bytes);

/// Valid UTF-8: a byte that is not is spelled `\xNN`. For JSON.
std::string valid_utf8(std::string_view bytes);

/// At most `limit` characters of valid UTF-8, ending in "..." if some are left out.
std::string shortened(std::string_view text, std::size_t limit);

/// The candidate that `word` is probably a slip for; empty if none is close.
std::string closest_word(std::string_view word, const std::vector<std::string>& candidates);

/// The pieces between separators, less the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Without its line end.
std::string first_line(std::string_view text);

/// With each `wanted`, which is not empty, replaced.
std::string replaced(std::string_view text, std::string_view wanted, std::string_view replacement);

/// Only ASCII letters change.
std::string lower_case(std::string_view text);

/// Nothing unless the text is decimal digits alone, and at most `most`.
std::optional<std::uint64_t> whole_number(std::string_view text, std::uint64_t most);

/// Whether it is exactly that many lower-case hexadecimal digits.
bool is_hex(std::string_view text, std::size_t digits);

/// One word for `sh`, whatever it holds.
std::string shell_quote(std::string_view word);

}  // namespace assay
