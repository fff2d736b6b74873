#pragma once

// Algorithmic regularisation: the leapfrog of the logarithmic Hamiltonian (Mikkola and Tanikawa
// 1999; Preto and Tremaine 1999). A drift takes the time ds / (T + B) and a kick ds / Omega, which
// are equal on the true orbit. Two bodies then keep to their conic, even through a collision.

#include "few_body/bodies.hpp"

namespace infall::few_body {

/// What a step adds to a phase. `x` includes the phase's `x_low`.
template <int Slots, class N>
struct Change {
  Triple<N> x[Slots];
  Triple<N> v[Slots];
  N binding;
  N time;
};

template <class System, class N>
class Leapfrog {
 public:
  using Real = typename System::Real;
  using State = typename System::template PhaseOf<N>;
  static constexpr int slots = System::Crew::slots;

  /// The outside is told the `time` of the start.
  INFALL_FUNCTION Leapfrog(System const& system, State const& start, Real time)
      : system_(system),
        start_(start),
        time_(time),
        least_rate_(0.01 * max(-System::value_of(start.binding), Real(0.0))) {}

  /// ds / dt at the start.
  [[nodiscard]] INFALL_FUNCTION N rate() const {
    return least_rate_ + (system_.kinetic_energy(start_) + start_.binding);
  }

  /// Goes `ds` from the start, in equal steps.
  INFALL_FUNCTION Change<slots, N> const& run(N const& ds, int steps) {
    system_.crew.each([&](int k) {
      change_.x[k] = start_.x_low[k];
      change_.v[k] = {};
    });
    change_.binding = change_.time = N{};
    kinetic_ = system_.kinetic_energy(start_.v, drift_);
    system_.outside.begin_trial();
    N const h = (1.0 / steps) * ds;
    INFALL_NO_UNROLL
    for (int step = 0;; ++step) {
      drift(step == 0 || step == steps ? 0.5 * h : h);
      if (step == steps) return change_;
      kick(h);
    }
  }

 private:
  INFALL_FUNCTION void drift(N const& ds) {
    N const dt = ds / (least_rate_ + (kinetic_ + (start_.binding + change_.binding)));
    system_.crew.each([&](int k) { change_.x[k] = change_.x[k] + drift_[k] * dt; });
    change_.time = change_.time + dt;
  }

  INFALL_FUNCTION void kick(N const& ds) {
    Triple<N> a[slots];
    Triple<N> gradient[slots];  // Of B.
    N const dt = ds / (least_rate_ + attract(a, gradient));
    if constexpr (System::is_perturbed) perturb(dt, a, gradient);

    N const power_before = power(gradient);
    system_.crew.each([&](int k) {
      change_.v[k] = change_.v[k] + a[k] * dt;
      v_[k] = start_.v[k] + change_.v[k];
    });
    kinetic_ = system_.kinetic_energy(v_, drift_);
    change_.binding = change_.binding + 0.5 * dt * system_.crew.sum(power_before + power(gradient));
  }

  /// Sets the mutual accelerations, and the gradient of the light pairs' part of Omega. Returns
  /// Omega.
  INFALL_FUNCTION N attract(Triple<N>* a, Triple<N>* gradient) const {
    Real const* const mass = system_.mass;
    system_.crew.each([&](int k) { a[k] = gradient[k] = {}; });
    N omega{};
    system_.crew.template each_pair<0>([&](int k, auto const& other) {
      Triple<N> const d = System::separation(start_.x, change_.x, k, other);
      N const inverse = system_.inverse_distance(k, other, d);
      Triple<N> const pull = d * (system_.slow_down.pace(k, other) * inverse * inverse * inverse);
      Triple<N> const light = pull * System::light_weight(mass[k], other.of(mass));
      omega = omega + system_.weight(k, other) * inverse;
      a[k] = a[k] + pull * other.of(mass);
      gradient[k] = gradient[k] + light;
      if (other.is_mutual) {
        a[other.slot] = a[other.slot] - pull * mass[k];
        gradient[other.slot] = gradient[other.slot] - light;
      }
    });
    return system_.crew.sum(omega);
  }

  INFALL_FUNCTION void perturb(N const& dt, Triple<N>* a, Triple<N>* gradient) const {
    Triple<N> x[slots]{};
    Triple<N> tide[slots];
    system_.crew.each([&](int k) { x[k] = start_.x[k] + change_.x[k]; });
    system_.outside.kick(system_.crew.bodies, system_.mass, x, time_ + change_.time, dt, tide);
    system_.crew.each([&](int k) {
      a[k] = a[k] + tide[k];
      gradient[k] = gradient[k] - tide[k] * system_.mass[k];
    });
  }

  /// This lane's part of dB / dt.
  INFALL_FUNCTION N power(Triple<N> const* gradient) const {
    N own{};
    system_.crew.each([&](int k) {
      own = own + System::choose(system_.crew.exists(k), dot(drift_[k], gradient[k]), N{});
    });
    return own;
  }

  System const& system_;
  State const& start_;
  Real time_;
  /// Added to both rates, since T + B is mostly rounding for bodies that have flown far apart.
  Real least_rate_;
  Change<slots, N> change_;
  Triple<N> v_[slots];
  Triple<N> drift_[slots];
  N kinetic_;
};

}  // namespace infall::few_body
