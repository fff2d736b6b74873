#pragma once

#include <type_traits>
#include <utility>

namespace infall {

/// Which expansions a tree carries.
struct ExpansionKind {
  int order = 0;
  /// Whether they follow the softening kernel. If not, softening counts as error.
  bool softened = false;
};

/// The orders that are compiled. Each costs build time, so the lists are short.
template <class Real>
using Orders =
    std::conditional_t<std::is_same_v<Real, float>, std::integer_sequence<int, 3, 4, 5, 6>,
                       std::integer_sequence<int, 5, 7>>;

/// Calls `action<Order>()` with the lowest of `orders` that is at least `wanted`, else the highest.
template <int Lowest, int... Higher, class Action>
void with_order(std::integer_sequence<int, Lowest, Higher...> /*orders*/, int wanted,
                Action const& action) {
  if constexpr (sizeof...(Higher) > 0) {
    if (wanted > Lowest) return with_order(std::integer_sequence<int, Higher...>(), wanted, action);
  }
  action.template operator()<Lowest>();
}

template <class Real>
int compiled_order(int wanted) {
  with_order(Orders<Real>(), wanted, [&]<int Order>() { wanted = Order; });
  return wanted;
}

}  // namespace infall
