#pragma once

#include <optional>
#include <vector>

#include "core/buffer.hpp"
#include "dynamics/fields/orbits.hpp"

namespace infall {

/// A simulation's fields that are not plain. They are functions of the time alone, so a checkpoint
/// needs only their options. Kernels of their own evaluate them, and so cost other runs nothing.
class MovingFields {
 public:
  /// They then cover `time`. The options must outlive this.
  MovingFields(SimulationOptions const& options, double time);
  MovingFields(MovingFields const&) = delete;
  MovingFields& operator=(MovingFields const&) = delete;

  [[nodiscard]] SimulationOptions const& options() const { return *options_; }
  [[nodiscard]] bool exists() const { return !bodies_.empty(); }

  /// Makes the sets good for the times from one to the other, and for no others.
  void cover(double from, double to);
  [[nodiscard]] FieldSet on_host() const { return set_of(bodies_, knots_); }
  [[nodiscard]] FieldSet on_device(Exec const& exec);

  /// Of the bodies that move.
  [[nodiscard]] std::vector<Vector3> centres(double time) const;

 private:
  [[nodiscard]] FieldSet set_of(std::vector<FieldBody> const& bodies,
                                std::vector<Knot> const& knots) const;
  void add_body(std::vector<ExternalField const*> const& members);
  void tabulate_dispersions();
  void take_knots(double first, double last);

  SimulationOptions const* options_;
  std::vector<FieldBody> bodies_;
  std::vector<FieldPart> parts_;
  std::vector<Dispersion> dispersions_;
  std::optional<Satellite> dragged_;
  std::vector<Track> tracks_;  ///< By body.
  std::vector<Knot> knots_;    ///< The covered part of those.

  std::vector<Orbits::Orbiter> orbiters_;
  // The orbits read the whole of every path.
  std::vector<FieldBody> whole_bodies_;
  std::vector<Knot> whole_knots_;
  std::optional<Orbits> orbits_;

  bool is_device_behind_ = true;
  Buffer<FieldBody> device_bodies_{"infall::dynamics::field_bodies"};
  Buffer<FieldPart> device_parts_{"infall::dynamics::field_parts"};
  Buffer<Knot> device_knots_{"infall::dynamics::field_knots"};
  Buffer<Dispersion> device_dispersions_{"infall::dynamics::field_dispersions"};
};

}  // namespace infall
