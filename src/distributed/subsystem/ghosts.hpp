#pragma once

#include "core/columns.hpp"
#include "core/ranks/communicator.hpp"
#include "core/vector.hpp"
#include "primitives/plans.hpp"

namespace infall {

/// Makes an open system of particles in a periodic box. The box is cut where it is emptiest, and
/// the particles near a cut get ghosts, which are copies of them beyond the opposite face.
class Ghosts {
 public:
  /// Who a ghost follows, and by how many sides of the box it lies from them.
  struct Ghost {
    int owner;
    Triple<std::int8_t> image;
  };

  Ghosts(Exec const& exec, Communicator ranks, Triple<double> const& sides)
      : exec_(exec), ranks_(std::move(ranks)), sides_(sides) {}

  /// Collective. Wraps the particles into a new box, and finds those within `reach` of its faces.
  void find(Quad<double>* position_mass, int count, double reach);

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] Triple<double> const& sides() const { return sides_; }
  /// What the particles and their ghosts fill.
  [[nodiscard]] Box<double> const& extent() const { return extent_; }

  /// Appends a copy of its owner's value for each ghost. Items must be of whole doubles.
  void append_to(AnyColumn& column) const;
  /// Puts the ghosts, which follow the particles in `position_mass`, where their owners now are.
  void follow(Quad<double>* position_mass) const;

 private:
  Triple<double> emptiest_corner(Quad<double> const* position_mass, double reach);

  Exec exec_;
  Communicator ranks_;
  Triple<double> sides_;
  Box<double> extent_{};
  int particles_ = 0;
  int count_ = 0;
  IndexList near_faces_;
  IndexList images_;
  Buffer<Ghost> ghosts_{"infall::subsystem::ghosts"};
};

}  // namespace infall
