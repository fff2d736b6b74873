#pragma once

#include <lanes.hpp>

#include "core/bodies.hpp"

namespace infall {

/// A quad for each lane, in double however it is stored.
INFALL_FUNCTION Quad<lanes::Vec<double>> load_bodies(QuadArray const& quads,
                                                     lanes::Vec<int> const& row) {
  if (quads.narrow == nullptr) return lanes::load(quads.wide, row);
  auto const narrow = lanes::load(quads.narrow, row);
  return {lanes::convert<double>(narrow.x), lanes::convert<double>(narrow.y),
          lanes::convert<double>(narrow.z), lanes::convert<double>(narrow.w)};
}

}  // namespace infall
