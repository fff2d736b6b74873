#pragma once

#include <infall/ensemble.hpp>
#include <span>

namespace infall::ensemble {

/// About the barycentre, with the part of Einstein, Infeld and Hoffmann if that is in use. If all
/// planets are massless, it is the sum of their energies for each unit of mass.
struct Energy {
  double kinetic = 0;
  double potential = 0;

  [[nodiscard]] double total() const { return kinetic + potential; }
};
Energy energy_of(std::span<BodyState const> bodies, EnsembleOptions const& options);

/// The least time in which a planet turns a radian at its pericentre, or in which any two bodies
/// would fall together.
double time_scale_of(std::span<BodyState const> bodies, double gravitational_constant);

/// Throws InputError unless the columns fit together and every active system can be integrated.
/// `first_row` systems come before these.
void validate(Systems const& systems, std::uint64_t first_row, EnsembleOptions const& options);

}  // namespace infall::ensemble
