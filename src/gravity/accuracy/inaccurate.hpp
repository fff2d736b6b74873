#pragma once

#include <infall/error.hpp>

namespace infall {

/// No setting gave forces within the accuracy asked for. All ranks throw this together.
class Inaccurate : public Error {
 public:
  Inaccurate()
      : Error(
            "the solver could not reach --accuracy, even in double; give --method direct, more "
            "--softening or a looser --accuracy") {}
};

}  // namespace infall
