#pragma once

#include "core/buffer.hpp"
#include "distributed/halo/let_message.hpp"

namespace infall {

/// A LET message, or just its one root, as a part of a forest.
template <class Real>
struct Piece {
  LetMessage<Real> message;
  int image = 0;  ///< If not 0, in place of its nodes' own.
  bool is_root_alone = false;

  // Its place in the forest, which Forest sets.
  int first_task = 0;
  LetShape before{};

  [[nodiscard]] INFALL_FUNCTION LetShape shape() const {
    return is_root_alone ? LetShape{1, 1} : message.shape;
  }
};

/// Joins LET messages into cells that the walk can take, and owns those.
template <class Real>
class Forest {
 public:
  /// `like` is the rank's own tree. `shifts`, on the device, are the images' in the user's units.
  Cells<Real> unpack(Exec const& exec, std::vector<Piece<Real>> pieces, Cells<Real> const& like,
                     Triple<double> const* shifts);

 private:
  Buffer<Piece<Real>> pieces_{"infall::halo::pieces"};
  Buffer<Span> contents_{"infall::halo::nodes"};
  Buffer<Quad<Real>> quads_{"infall::halo::nodes"};
  Buffer<Quad<Real>> offsets_{"infall::halo::particles"};
  Buffer<Quad<double>> bodies_{"infall::halo::particles"};
  Buffer<Real> softenings_{"infall::halo::particles"};
  Buffer<double> input_softenings_{"infall::halo::particles"};
};

}  // namespace infall
