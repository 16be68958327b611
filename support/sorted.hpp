// Going through two sorted lists side by side.
#pragma once

#include <functional>

namespace assay {

/// Calls `visit(left, right)` once for each key of either list, with a null pointer for the list that lacks it.
template <typename Left, typename LeftKey, typename Right, typename RightKey, typename Visit>
void pair_up(const Left& left, LeftKey left_key, const Right& right, RightKey right_key, const Visit& visit) {
  auto one = left.begin();
  auto other = right.begin();

  while (one != left.end() || other != right.end()) {
    int order = one == left.end() ? 1 : -1;
    if (one != left.end() && other != right.end()) {
      order = std::invoke(left_key, *one).compare(std::invoke(right_key, *other));
    }
    visit(order <= 0 ? &*one++ : nullptr, order >= 0 ? &*other++ : nullptr);
  }
}

}  // namespace assay
