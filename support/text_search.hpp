// Looks for one text in bytes that arrive in pieces.
#pragma once

#include <string>
#include <string_view>

namespace assay {

class TextSearch {
 public:
  /// `wanted` outlives the search. The empty text is never found.
  explicit TextSearch(std::string_view wanted) : wanted_(wanted) {}

  void feed(std::string_view bytes);

  [[nodiscard]] bool found() const { return found_; }

 private:
  std::string_view wanted_;
  std::string tail_;  ///< The end of what came before, too short to hold the text alone.
  bool found_ = false;
};

bool contains(std::string_view bytes, std::string_view wanted);

}  // namespace assay
