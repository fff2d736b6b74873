#pragma once

#include <infall/cosmology.hpp>
#include <optional>

namespace infall {

/// H(a). Throws InputError where this universe does not expand.
double hubble_rate(Cosmology const& cosmology, double a);

/// Omega_m(a), the density of matter over the critical one. Throws likewise.
double matter_share(Cosmology const& cosmology, double a);
/// Throws InputError for dark energy that dominates the early universe.
void check_dark_energy(Cosmology const& cosmology);

/// The growing mode of Lagrangian perturbation theory (Bouchet et al. 1995, A&A 296, 575).
struct Growth {
  double factor;         ///< D, which is 1 at a = 1.
  double rate;           ///< d ln D / d ln a.
  double second_factor;  ///< E, which is about -3/7 D^2.
  double second_rate;    ///< d ln E / d ln a.
};
Growth linear_growth(Cosmology const& cosmology, double a);

/// The lengths of a step's two kicks and of its drift.
struct StepFactors {
  double opening;
  double drift;
  double closing;
  double drift_ratio = 1;  ///< Over that of Background::drift.
};

/// The space that particles move in, static or expanding. Steps are even in a coordinate s, which
/// is the time in the first and ln a in the second, where "time" is a and the velocity a^2 dx/dt.
class Background {
 public:
  explicit Background(std::optional<Cosmology> const& cosmology) : cosmology_(cosmology) {}

  [[nodiscard]] double coordinate(double time) const;
  [[nodiscard]] double time(double s) const;
  [[nodiscard]] double expansion(double time) const { return cosmology_ ? time : 1; }

  /// The integrals of dt / a and dt / a^2 from s to s + span (Quinn et al. 1997).
  [[nodiscard]] double kick(double s, double span) const { return integral(1, s, span); }
  [[nodiscard]] double drift(double s, double span) const { return integral(2, s, span); }
  [[nodiscard]] StepFactors factors(double s, double span) const {
    return {kick(s, span / 2), drift(s, span), kick(s + span / 2, span / 2)};
  }
  /// Those with which a step of any length follows the growing mode of linear theory exactly (Feng
  /// et al. 2016, MNRAS 463, 2273). They differ from the others in the third order.
  [[nodiscard]] StepFactors growth_factors(double s, double span) const;
  /// Turns an inverse squared time, found from comoving positions, into one in s.
  [[nodiscard]] double rate_scale(double s) const;

 private:
  [[nodiscard]] double integral(int power, double s, double span) const;

  std::optional<Cosmology> cosmology_;
};

}  // namespace infall
