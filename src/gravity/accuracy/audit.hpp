#pragma once

#include <cstdint>

#include "core/ranks/communicator.hpp"
#include "gravity/walk/walk.hpp"
#include "primitives/plans.hpp"
#include "primitives/reduce.hpp"

namespace infall {

/// The k-th of `samples` distinct indices below `count`: one at random from each of that many runs.
INFALL_FUNCTION int sample_index(int k, int samples, int count, std::uint64_t seed) {
  Span const run = part_of(count, k, samples);
  std::uint64_t bits = (seed << 32 | static_cast<std::uint64_t>(k)) + 1;
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15ULL;
  return run.first + static_cast<int>(static_cast<std::int64_t>(bits >> 32) % run.count);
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

/// This rank's part of `samples` out of all ranks' rows, of which it has `count`.
int share_of_sample(Communicator const& ranks, std::uint64_t samples, int count);

/// How many particles lie above each of a series of masses, as far as one more than `most`.
struct HeavyCounts {
  static constexpr int limits = 12;
  static constexpr int most = 254;  ///< An audit includes up to this many of the heaviest.
  std::uint8_t values[limits];

  INFALL_FUNCTION void include(HeavyCounts const& other) {
    for (int k = 0; k < limits; ++k) {
      values[k] = static_cast<std::uint8_t>(min(values[k] + other.values[k], most + 1));
    }
  }
};

/// Measures a walk's error on a sample of its targets, against a far stricter walk.
template <class Real>
class Auditor {
 public:
  /// Targets, with room for the strict walk's fields. The first `drawn` are a random sample, and
  /// the rest are all those above `heavy_mass`.
  struct Sample {
    int count;
    int drawn;
    double heavy_mass;
    double weight;         ///< How many targets each of the drawn ones stands for.
    int const* particles;  ///< In curve order.
    int const* rows;
    Quad<Real>* references;  ///< Zero at first.
  };

  /// Another for each `seed`.
  Sample draw(Exec const& exec, Communicator const& ranks, Cells<Real> const& targets,
              std::uint64_t seed);
  /// `error scale` is in the solver's units.
  Audit judge(Exec const& exec, Communicator const& ranks, Cells<Real> const& targets,
              Sample const& sample, Quad<Real> const* fields, ErrorScale const& error_scale,
              double accuracy);

  struct Errors {
    double force;
    double force_unless_vanishing;
    double potential;
    double mass;    ///< Of the targets that it stands for.
    double energy;  ///< That times its potential.
    double energy_error;
    double is_drawn;
  };

 private:
  double choose_heavy_mass(Exec const& exec, Communicator const& ranks, Cells<Real> const& targets);

  ReducePlan<HeavyCounts> counting_;
  IndexList heavy_;
  Buffer<int> places_{"infall::audit::sample"};
  Buffer<Quad<Real>> references_{"infall::audit::references"};
  Buffer<Errors> errors_{"infall::audit::errors"};
};

}  // namespace infall
