#pragma once

#include <cstdint>

#include "gravity/walk.hpp"

namespace infall {

/// The k-th of `samples` distinct indices below `count`: one at random from each of that many runs.
INFALL_FUNCTION int sample_index(int k, int samples, int count, std::uint64_t seed) {
  auto const edge = [&](std::int64_t run) { return run * count / samples; };
  std::uint64_t bits = (seed << 32 | static_cast<std::uint64_t>(k)) + 1;
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15ULL;
  return static_cast<int>(edge(k) +
                          static_cast<std::int64_t>(bits >> 32) % (edge(k + 1) - edge(k)));
}

/// |got - exact| / |exact| of two accelerations, where |exact| counts as at least `least`.
INFALL_FUNCTION double relative_error(Quad<double> const& got, Quad<double> const& exact,
                                      double least) {
  double const error = length(xyz(got) - xyz(exact));
  return error == 0 ? 0 : error / max(length(xyz(exact)), least);
}

struct Audit {
  ErrorPercentiles errors;
  /// How many times the error is above what the promise allows, with a margin for sampling.
  double excess;
};

/// Measures a walk's error on a sample of its targets, against a far stricter walk.
template <class Real>
class Auditor {
 public:
  Audit audit(Exec const& exec, Walk<Real> const& strict, ExpansionKind kind,
              Quad<Real> const* fields, double accuracy);

  struct Errors {
    double force;
    double force_unless_vanishing;
    double potential;  ///< With its sign.
    double energy;     ///< The target's mass times its potential.
  };

 private:
  std::uint64_t audits_ = 0;
  TallyKeeper tally_;
  Buffer<int> particles_{"infall::audit::particles"};
  Buffer<Quad<Real>> references_{"infall::audit::references"};
  Buffer<Errors> errors_{"infall::audit::errors"};
};

}  // namespace infall
