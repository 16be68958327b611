#include "support/text_search.hpp"

#include <algorithm>
#include <cstring>

namespace assay {

bool contains(std::string_view bytes, std::string_view wanted) {
  if (wanted.empty()) {
    return false;
  }

  // memchr is far quicker than memmem, and bytes that lack the first letter end here.
  const std::size_t first = bytes.find(wanted.front());
  return first != std::string_view::npos &&
         ::memmem(bytes.data() + first, bytes.size() - first, wanted.data(), wanted.size()) != nullptr;
}

void TextSearch::feed(std::string_view bytes) {
  if (found_ || wanted_.empty()) {
    return;
  }

  const std::size_t overlap = wanted_.size() - 1;
  tail_ += bytes.substr(0, overlap);
  found_ = contains(tail_, wanted_) || contains(bytes, wanted_);

  if (bytes.size() >= overlap) {
    tail_ = bytes.substr(bytes.size() - overlap);
  } else {
    tail_.erase(0, tail_.size() - std::min(tail_.size(), overlap));
  }
}

}  // namespace assay
