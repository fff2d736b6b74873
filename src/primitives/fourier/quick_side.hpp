#pragma once

namespace infall {

/// The least side from `least` up, in steps of `step`, that transforms quickly.
inline int quick_side(int least, int step) {
  for (int side = least;; side += step) {
    int rest = side;
    for (int const factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return side;
  }
}

}  // namespace infall
