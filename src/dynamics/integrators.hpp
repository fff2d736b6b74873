#pragma once

// The integrators of a run. Each is an entry in `integrators`, and a Scheme.

#include <array>
#include <infall/simulation.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace infall {

class Scheme;
struct SchemeContext;

struct IntegratorEntry {
  Integrator integrator;
  std::string_view name;
  /// Whether it takes its forces from the solver, with any method. If not, it sums all pairs
  /// itself, with one Plummer softening.
  bool uses_solver;
  bool takes_box;
  bool takes_stepping;
  bool can_comove;
  /// The default limit, well above what the default steps lose on a system that suits them.
  double max_energy_error;
  /// Where one mass dominates, if it has another default there.
  std::optional<double> planets_eta;
  std::unique_ptr<Scheme> (*start)(SchemeContext const&, Particles const& share);
  std::unique_ptr<Scheme> (*resume)(SchemeContext const&, SavedSimulation const& saved);
};

std::unique_ptr<Scheme> start_leapfrog(SchemeContext const& context, Particles const& share);
std::unique_ptr<Scheme> resume_leapfrog(SchemeContext const& context, SavedSimulation const& saved);
std::unique_ptr<Scheme> start_hermite(SchemeContext const& context, Particles const& share);
std::unique_ptr<Scheme> resume_hermite(SchemeContext const& context, SavedSimulation const& saved);
std::unique_ptr<Scheme> start_hybrid(SchemeContext const& context, Particles const& share);
std::unique_ptr<Scheme> resume_hybrid(SchemeContext const& context, SavedSimulation const& saved);

inline constexpr std::array<IntegratorEntry, 4> integrators{{
    {.integrator = Integrator::leapfrog,
     .name = "leapfrog",
     .uses_solver = true,
     .takes_box = true,
     .takes_stepping = true,
     .can_comove = true,
     .max_energy_error = 1e-2,
     .planets_eta = {},
     .start = start_leapfrog,
     .resume = resume_leapfrog},
    {.integrator = Integrator::hermite4,
     .name = "hermite4",
     .uses_solver = false,
     .takes_box = false,
     .takes_stepping = false,
     .can_comove = false,
     .max_energy_error = 1e-4,
     .planets_eta = 2e-4,
     .start = start_hermite,
     .resume = resume_hermite},
    {.integrator = Integrator::hermite6,
     .name = "hermite6",
     .uses_solver = false,
     .takes_box = false,
     .takes_stepping = false,
     .can_comove = false,
     .max_energy_error = 1e-4,
     .planets_eta = 0.05,
     .start = start_hermite,
     .resume = resume_hermite},
    {.integrator = Integrator::hybrid,
     .name = "hybrid",
     .uses_solver = true,
     .takes_box = false,
     .takes_stepping = false,
     .can_comove = false,
     .max_energy_error = 1e-4,
     .planets_eta = {},
     .start = start_hybrid,
     .resume = resume_hybrid},
}};

/// Throws InputError for a value that is not in the list, as `automatic` is not.
IntegratorEntry const& entry_of(Integrator integrator);

/// The first of these options that `integrator` cannot serve, with the integrator that can, as a
/// message. Empty if it can serve them all.
std::string obstacle_to(Integrator integrator, SimulationOptions const& options);

}  // namespace infall
