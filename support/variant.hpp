// `std::visit` with one lambda for each alternative.
#pragma once

#include <utility>
#include <variant>

namespace assay {

template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

template <typename Variant, typename... Cases>
decltype(auto) match(Variant&& variant, Cases... cases) {
  return std::visit(Overloaded<Cases...>{std::move(cases)...}, std::forward<Variant>(variant));
}

}  // namespace assay
