#pragma once

#include <infall/particles.hpp>
#include <infall/solver.hpp>
#include <span>

#include "core/bodies.hpp"
#include "core/columns.hpp"
#include "core/label.hpp"
#include "core/ranks/communicator.hpp"
#include "gravity/intake.hpp"

namespace infall {

/// Throws InputError if one rank cannot take so many particles.
int checked_count(std::size_t count);

/// Owns what Bodies points to.
class DeviceParticles {
 public:
  /// Particles that will not move are stored as floats, if that loses nothing on any rank.
  /// Positions are wrapped into the `box`.
  void upload(Exec const& exec, Particles const& particles, SolverOptions const& options,
              bool will_move, Communicator const& ranks = {},
              std::optional<Box<double>> const& box = {});
  /// As massless, unsoftened particles.
  void upload(Exec const& exec, std::span<Vector3 const> points);
  /// Enqueues a copy. Any masses and softenings that `given` leaves out stay as they are.
  void take(Exec const& exec, ArrayParticles const& given, HomeRows const& row_of = {},
            std::optional<Box<double>> const& box = {});

  /// Those in use, for moving particles between ranks...
  [[nodiscard]] std::vector<AnyColumn*> columns();
  /// ...after which there are this many here.
  void set_count(int count);
  /// For after a removal, which can only narrow the range of softenings.
  void set_totals(double mass, double least_softening, double most_softening);

  [[nodiscard]] Bodies const& bodies() const { return bodies_; }
  [[nodiscard]] bool is_narrow() const { return is_narrow_; }
  /// Only of particles that will move.
  [[nodiscard]] Quad<double>* position_mass() const { return wide_.data(); }

 private:
  Bodies bodies_;
  bool is_narrow_ = false;
  Column<Quad<float>> narrow_{"infall::gravity::input"};
  Column<Quad<double>> wide_{"infall::gravity::input"};
  Column<double> softenings_{"infall::gravity::input_softenings"};
};

}  // namespace infall
