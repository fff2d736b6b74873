#include "dynamics/leapfrog/neighbourhoods.hpp"

#include <lanes.hpp>

#include "gravity/direct/load_bodies.hpp"

namespace infall {
namespace {

/// A lane group takes a few runs. Each has a lane in every slice, and the slices share its
/// particles.
struct Survey {
  using V = lanes::Vec<double>;
  using Index = lanes::Vec<int>;
  static constexpr int slices = tuning::upward_lanes(lanes::width);
  static constexpr int runs_per_group = lanes::width / slices;
  /// Old fields overstate the tide, so they count only where fewer than this are new.
  static constexpr int enough_fresh = 8;

  struct Scratch {};
  [[maybe_unused]] static constexpr int registers = tuning::registers::neighbourhoods;

  /// The sum of some vectors, and of their squares.
  struct Sums : Quad<V> {
    INFALL_FUNCTION void add(Triple<V> const& vector, V const& weight) {
      Quad<V>& sums = *this;
      sums = sums + join(vector * weight, norm2(vector) * weight);
    }
    /// The mean, with the mean squared difference from it.
    [[nodiscard]] INFALL_FUNCTION Quad<V> moments(V const& per_count) const {
      Triple<V> const mean = Triple<V>{total(x), total(y), total(z)} * per_count;
      return join(mean, total(w) * per_count - norm2(mean));
    }
  };

  NeighbourhoodSurvey survey;
  Neighbourhood* neighbourhoods;
  int runs;

  INFALL_FUNCTION void operator()(int group, Scratch& /*scratch*/) const {
    int const own_runs = min(runs - group * runs_per_group, int{runs_per_group});
    Index const run = min(lanes::place<slices>(), Index(own_runs - 1)) + group * runs_per_group;
    Index const first =
        min(run * Neighbourhood::size, Index(survey.bodies.count - Neighbourhood::size));
    auto const row_at = [&](int done) {
      return lanes::load(survey.order, first + lanes::slice<slices>() + done);
    };

    V fresh = 0.0;
    for (int done = 0; done < Neighbourhood::size; done += slices) fresh += freshness(row_at(done));
    if (lanes::ballot(fresh > V(0)) == 0) return;
    fresh = total(fresh);
    V const old_weight = select(fresh < V(enough_fresh), V(1), V(0));

    // Differences from one of them keep the squares from cancelling.
    Index const anchor = lanes::load(survey.order, first);
    Triple<V> const anchor_position = xyz(load_bodies(survey.bodies.position_mass, anchor));
    Triple<V> const anchor_field = xyz(load_bodies(survey.field.values, anchor));
    Sums positions{{V(0), V(0), V(0), V(0)}};
    Sums fields = positions;
    for (int done = 0; done < Neighbourhood::size; done += slices) {
      Index const row = row_at(done);
      V const weight = max(freshness(row), old_weight);
      positions.add(xyz(load_bodies(survey.bodies.position_mass, row)) - anchor_position, weight);
      fields.add(xyz(load_bodies(survey.field.values, row)) - anchor_field, weight);
    }

    V const per_count = V(1) / max(fresh, old_weight * double{Neighbourhood::size});
    V const radius2 = positions.moments(per_count).w;
    Quad<V> field = fields.moments(per_count);
    field = join(xyz(field) + anchor_field, field.w);
    lanes::for_each_lane(lanes::ballot(lanes::index() < Index(own_runs)), [&](int lane, int) {
      Quad<double> const own = lanes::at(field, lane);
      double const unit = survey.field.acceleration_unit;
      neighbourhoods[lanes::at(run, lane)] = {xyz(own) * unit, sqrt(max(own.w, 0.0)) * unit,
                                              sqrt(max(lanes::at(radius2, lane), 0.0))};
    });
  }

  [[nodiscard]] INFALL_FUNCTION V freshness(Index const& row) const {
    return lanes::gather(row, [&](int k) {
      bool const is_fresh =
          survey.is_fresh != nullptr ? survey.is_fresh[k] != 0 : k < survey.fresh_count;
      return is_fresh ? 1.0 : 0.0;
    });
  }

  INFALL_FUNCTION static V total(V const& parts) { return lanes::sum_slices<slices>(parts); }
};

}  // namespace

void survey_neighbourhoods(Exec const& exec, NeighbourhoodSurvey const& survey,
                           Neighbourhood* neighbourhoods) {
  KOKKOS_EXPECTS(survey.bodies.count >= Neighbourhood::size)
  int const runs = (survey.bodies.count - 1) / Neighbourhood::size + 1;
  lanes::for_each_group("infall::dynamics::neighbourhoods", exec,
                        (runs - 1) / Survey::runs_per_group + 1,
                        Survey{survey, neighbourhoods, runs});
}

}  // namespace infall
