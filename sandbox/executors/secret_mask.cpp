#include "sandbox/executors/secret_mask.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "support/text.hpp"

namespace assay {
namespace {

/// Bounds what is held back.
constexpr std::size_t most_colour_bytes = 4096;

struct SecretMatch {
  bool is_whole = false;  ///< If not, the text ended first.
  std::size_t size = 0;
  std::string colours;  ///< The sequences within it.
};

/// The size of the `ESC [ ... LETTER` that the text starts with, or all of the text if that ends first. Else zero.
std::size_t colour_sequence_size(std::string_view text) {
  if (!text.starts_with("\x1b[")) {
    return text == "\x1b" ? 1 : 0;
  }
  return std::min(text.find_first_not_of("0123456789;:", 2), text.size() - 1) + 1;
}

std::optional<SecretMatch> match_secret(std::string_view text, std::string_view secret) {
  SecretMatch match;
  while (!secret.empty() && match.size < text.size()) {
    if (text[match.size] == secret.front()) {
      secret.remove_prefix(1);
      ++match.size;
      continue;
    }

    const std::size_t size = colour_sequence_size(text.substr(match.size));
    if (size == 0 || match.size == 0 || match.colours.size() + size > most_colour_bytes) {
      return std::nullopt;
    }
    match.colours += text.substr(match.size, size);
    match.size += size;
  }

  match.is_whole = secret.empty();
  return match;
}

std::optional<SecretMatch> match_any_secret(std::string_view text, const std::vector<std::string>& secrets,
                                            bool at_end) {
  for (const std::string& secret : secrets) {
    if (auto match = match_secret(text, secret); match && (match->is_whole || !at_end)) {
      return match;
    }
  }
  return std::nullopt;
}

}  // namespace

SecretMask::SecretMask(const std::vector<Secret>& secrets) {
  for (const Secret& secret : secrets) {
    for (std::string_view line : split(secret.value, '\n')) {
      line.remove_suffix(line.ends_with('\r') ? 1 : 0);
      if (line.size() >= shortest_secret) {
        lines_.emplace_back(line);
        first_bytes_.set(static_cast<unsigned char>(line.front()));
      }
    }
  }
  std::ranges::sort(lines_, std::greater(), &std::string::size);
}

std::string SecretMask::whole(std::string_view text) const {
  SecretMask fresh = *this;
  fresh.held_.clear();
  return fresh.scan(text, true);
}

std::string SecretMask::scan(std::string_view bytes, bool at_end) {
  const std::string joined = std::exchange(held_, {}).append(bytes);
  const std::string_view text = joined;
  std::string masked;
  std::size_t copied = 0;

  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at < copied || !first_bytes_[static_cast<unsigned char>(text[at])]) {
      continue;
    }

    if (const auto match = match_any_secret(text.substr(at), lines_, at_end)) {
      masked += text.substr(copied, at - copied);
      copied = at + match->size;
      if (match->is_whole) {
        masked += "***" + match->colours;
      } else {
        held_ = text.substr(at);
      }
    }
  }

  masked += text.substr(copied);
  return masked;
}

}  // namespace assay
