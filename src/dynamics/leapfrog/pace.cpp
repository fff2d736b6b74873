#include "dynamics/leapfrog/pace.hpp"

namespace infall {
namespace {

void flag_point_masses(Exec const& exec, Bodies const& bodies, std::uint8_t const* is_active,
                       std::uint8_t* flags) {
  for_each_index(
      "infall::dynamics::flag_point_masses", exec, bodies.count, KOKKOS_LAMBDA(int i) {
        flags[i] = bodies.softening(i) == 0 && (is_active == nullptr || is_active[i] != 0) ? 1 : 0;
      });
}

}  // namespace

Pace Pacer::pace(ParticleFlags const& is_active) {
  Bodies const& bodies = system_->bodies();
  double spacing = 0.1 / std::cbrt(static_cast<double>(system_->total_count()));
  for (double const side : box_.value_or(Vector3{1, 1, 1})) spacing *= std::cbrt(side);
  Pace found{bodies,  dynamical_rates(is_active), stepping_ == Stepping::dynamical,
             spacing, box_.has_value(),           nullptr,
             nullptr};
  if (stepping_ != Stepping::tidal || bodies.count < Neighbourhood::size) return found;

  ParticleArrays const arrays = system_->arrays();
  Neighbourhood* const neighbourhoods =
      neighbourhoods_.reserve_with_headroom(bodies.count / Neighbourhood::size + 1);
  found.order = curve_order(!is_set(is_active));
  found.neighbourhoods = neighbourhoods;
  survey_neighbourhoods(system_->exec(),
                        {bodies, arrays.field, found.order, is_active.data(), arrays.count},
                        neighbourhoods);
  return found;
}

/// Null if the criterion needs none.
double const* Pacer::dynamical_rates(ParticleFlags const& is_active) {
  Bodies const& bodies = system_->bodies();
  ParticleFlags chosen = is_active;
  if (stepping_ != Stepping::dynamical) {
    if (stepping_ == Stepping::fixed || bodies.least_softening > 0) return nullptr;
    std::uint8_t* const flags = point_masses_.reserve_with_headroom(bodies.count + 1);
    flag_point_masses(system_->exec(), bodies, is_active.data(), flags);
    chosen = ParticleFlags(flags, bodies.count);
  }
  double* const rates = rates_.reserve_with_headroom(bodies.count + 1);
  system_->dynamical_rates(chosen, DeviceView<double>(rates, bodies.count));
  return rates;
}

/// Particles change places only in an evaluation of all, after which the order `is_new`.
int const* Pacer::curve_order(bool is_new) {
  if (int const* const of_tree = system_->tree_order()) return of_tree;
  if (is_new || ordering_.count() != system_->bodies().count) {
    ordering_.sort(system_->exec(), system_->bodies(), Neighbourhood::size, false, bucket_starts_);
  }
  return ordering_.rows();
}

}  // namespace infall
