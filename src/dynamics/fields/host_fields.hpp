#pragma once

// All external fields as the host's part of a Hermite scheme sees them.

#include <span>
#include <vector>

#include "dynamics/fields/callers_field.hpp"
#include "dynamics/hermite/corrector.hpp"
#include "few_body/surroundings.hpp"

namespace infall {
class MovingFields;
}

namespace infall::hermite {

/// What a regularised group feels in one step of its centre, whose start is time 0. Friction acts
/// on the centre alone. A call of the field function in every kick would be far too slow, so that
/// gives a tide at each end of the step.
struct GroupField {
  struct Value {
    Vector acceleration;
    double potential;
    double rate;
    double power;
  };

  ExternalSource const* sources;
  int source_count;
  FieldSet moving;
  double start;

  bool has_caller = false;
  few_body::Path centre{};
  double span = 0;
  TidalTensor first_tide{};
  TidalTensor last_tide{};

  [[nodiscard]] INFALL_FUNCTION bool exists() const {
    return source_count > 0 || moving.count > 0 || has_caller;
  }

  [[nodiscard]] INFALL_FUNCTION Value at(Vector const& x, double time) const {
    MovingPull<double> sum{total_pull(sources, source_count, x, {}), 0};
    if (moving.count > 0) sum.include(moving.gravity(x, start + time));
    if (has_caller) sum.include(callers_tide_at(x - centre.position(time), time));
    return {sum.field.acceleration, sum.field.potential, sum.field.rate, sum.power};
  }

  /// Per unit mass.
  [[nodiscard]] double callers_tidal_energy(few_body::Group const& group, double time) const {
    if (!has_caller) return 0;
    double mass = 0;
    double energy = 0;
    for (int k = 0; k < group.count; ++k) {
      mass += group.mass[k];
      energy += group.mass[k] * callers_tide_at(group.phase.x[k], time).field.potential;
    }
    return energy / mass;
  }

 private:
  [[nodiscard]] INFALL_FUNCTION MovingPull<double> callers_tide_at(Vector const& offset,
                                                                   double time) const {
    Vector const change = (last_tide.at(offset) - first_tide.at(offset)) * (1 / span);
    Vector const a = first_tide.at(offset) + change * time;
    double const rate =
        sqrt((norm2(first_tide.by_x) + norm2(first_tide.by_y) + norm2(first_tide.by_z)) / 3);
    return {{a, -0.5 * dot(a, offset), rate}, -0.5 * dot(change, offset)};
  }
};

class HostFields {
 public:
  /// `moving` must outlive this.
  explicit HostFields(MovingFields const& moving);

  [[nodiscard]] bool exists() const;
  /// Of all but friction.
  [[nodiscard]] ExternalPull at(Vector const& x, Vector const& v, double time) const;
  /// Of all but the caller's field function.
  [[nodiscard]] ExternalPull built_in(Motion const& body, double time) const;
  /// Of that function, which there must be.
  [[nodiscard]] std::vector<ExternalPull> callers(std::span<Star const> stars, double time) const;
  /// As in FieldSet.
  [[nodiscard]] double longest_step(Motion const& body, double time) const;

  [[nodiscard]] GroupField along(few_body::Path const& centre, double start, double span) const;

 private:
  [[nodiscard]] ExternalPull gravity(Vector const& x, double time) const;

  MovingFields const* moving_;
  std::vector<ExternalSource> sources_;
};

}  // namespace infall::hermite
