// Collects what is wrong with a configuration, so that the user sees it all in one go.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "jobs/syntax/document.hpp"

namespace assay {

class Mistakes {
 public:
  /// A place has one mistake, the first: a template or an alias is read many times.
  void add(Place place, std::string_view message, std::string_view hint = {});

  /// For a mistake after which nothing more can be read.
  [[noreturn]] void give_up(Place place, std::string_view message, std::string_view hint = {});

  /// Whether one more would be shown, and so is worth the search for a hint.
  [[nodiscard]] bool has_room_at(Place place) const;

  /// Throws a `UsageError` that shows each with its line, in the files' order.
  void throw_if_any() const;

 private:
  using Position = std::tuple<std::string, std::uint32_t, std::uint32_t>;

  [[nodiscard]] std::string report() const;

  std::map<Position, std::string> shown_;
  bool overflowed_ = false;
};

/// The user's text, fit for a message.
std::string in_ticks(std::string_view text);

/// "did you mean `x`?" if a candidate is close, else the candidates if they are few.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

/// Finds the places of ever larger byte offsets, in one pass over the text.
class PlaceFinder {
 public:
  explicit PlaceFinder(const Source& source) : place_{&source} {}

  Place at(std::size_t offset);

 private:
  Place place_;
  std::size_t offset_ = 0;
};

/// The line of `place`, split at its column.
std::pair<std::string_view, std::string_view> line_around(Place place);

}  // namespace assay
