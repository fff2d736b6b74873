#pragma once

#include <infall/solver.hpp>
#include <optional>

#include "core/arrays/array_stage.hpp"
#include "core/ranks/communicator.hpp"
#include "core/vector.hpp"
#include "primitives/reduce.hpp"

namespace infall {

/// What all ranks must agree on about their particles.
struct Totals {
  double mass;
  double least_softening;
  double most_softening;
  bool fits_floats;  ///< Whether every position and mass is exactly a float.

  INFALL_FUNCTION void include(Totals const& other) {
    mass += other.mass;
    least_softening = min(least_softening, other.least_softening);
    most_softening = max(most_softening, other.most_softening);
    fits_floats = fits_floats && other.fits_floats;
  }

  INFALL_FUNCTION static Totals of(Quad<double> const& body, double softening) {
    auto const fits = [](double value) {
      return value == 0 ||
             (abs(value) > 1e-37 && abs(value) < 1e38 && static_cast<float>(value) == value);
    };
    return {body.w, softening, softening,
            fits(body.x) && fits(body.y) && fits(body.z) && fits(body.w)};
  }
};

/// Throws InputError if the mass has overflowed.
void check_total_mass(Totals const& totals);

/// Sound particles in arrays that kernels can read. What is left out reads as 0.
struct ArrayParticles {
  int count = 0;
  InputArray positions;
  InputArray masses;
  InputArray softenings;
  // The rest is the same on all ranks.
  bool has_masses = false;
  bool has_softenings = false;
  Totals totals{};

  [[nodiscard]] INFALL_FUNCTION Quad<double> position_mass(int row) const {
    return {element_of(positions, row, 0), element_of(positions, row, 1),
            element_of(positions, row, 2), has_masses ? element_of(masses, row) : 0};
  }
  [[nodiscard]] INFALL_FUNCTION double softening(int row) const {
    return has_softenings ? element_of(softenings, row) : 0;
  }
};

/// Checks the caller's arrays where they lie. Its members are collective, and their results last
/// until the next call.
class Intake {
 public:
  struct Survey {
    Totals totals;
    int first_bad_row;  ///< The count, if there is none.

    INFALL_FUNCTION void include(Survey const& other) {
      totals.include(other.totals);
      first_bad_row = min(first_bad_row, other.first_bad_row);
    }
  };

  Intake(Exec const& exec, Communicator ranks) : exec_(exec), ranks_(std::move(ranks)) {}

  /// With `known_count`, these are new values for so many particles, and masses may be left out.
  ArrayParticles particles(InputArray const& positions, InputArray const& masses,
                           InputArray const& softenings,
                           std::optional<std::size_t> known_count = {});
  ArrayParticles points(InputArray const& positions);

 private:
  Exec exec_;
  Communicator ranks_;
  ArrayStage positions_{"positions"};
  ArrayStage masses_{"masses"};
  ArrayStage softenings_{"softenings"};
  ArrayStage points_{"points"};
  ReducePlan<Survey> surveys_;
};

/// Counts the row from 0.
[[noreturn]] void refuse_point(std::size_t row);

}  // namespace infall
