#include "jobs/syntax/quantities.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "support/text.hpp"

namespace assay {
namespace {

struct QuantityUnit {
  std::string_view name;
  double factor = 1;
};

std::string_view take_run_of(std::string_view& text, std::string_view letters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(run.size());
  return run;
}

/// Takes a number and its unit off the front.
std::optional<double> take_quantity(std::string_view& text, std::span<const QuantityUnit> units) {
  const std::string_view digits = take_run_of(text, "0123456789.");
  take_run_of(text, " ");
  const std::string_view name = text.substr(0, text.find_first_of("0123456789 "));
  text.remove_prefix(name.size());
  take_run_of(text, " ");

  double amount = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), amount);
  const auto unit = std::ranges::find(units, lower_case(name), &QuantityUnit::name);
  if (error != std::errc() || end != digits.end() || unit == units.end()) {
    return std::nullopt;
  }
  return amount * unit->factor;
}

/// The bound keeps nanoseconds, and sums of sizes, within 64 bits.
bool is_sensible(double amount) {
  return amount >= 1 && amount <= 1e15;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  static constexpr std::array<QuantityUnit, 6> units{
      {{"ms", 1e3}, {"s", 1e6}, {"m", 60e6}, {"min", 60e6}, {"h", 3600e6}, {"d", 86400e6}}};

  double total = 0;
  while (!text.empty()) {
    const auto amount = take_quantity(text, units);
    if (!amount) {
      return std::nullopt;
    }
    total += *amount;
  }
  return is_sensible(total) ? std::optional(Duration(std::llround(total))) : std::nullopt;
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  static constexpr std::array<QuantityUnit, 10> units{{{"", 1},
                                                       {"b", 1},
                                                       {"kb", 1e3},
                                                       {"mb", 1e6},
                                                       {"gb", 1e9},
                                                       {"tb", 1e12},
                                                       {"kib", 0x1p10},
                                                       {"mib", 0x1p20},
                                                       {"gib", 0x1p30},
                                                       {"tib", 0x1p40}}};

  const auto amount = take_quantity(text, units);
  if (!amount || !text.empty() || !is_sensible(*amount)) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(std::llround(*amount));
}

}  // namespace assay
