#include "dynamics/fields/added_pulls.hpp"

#include <map>

#include "core/arrays/triples.hpp"
#include "dynamics/fields/callers_field.hpp"
#include "dynamics/fields/moving_fields.hpp"

namespace infall::hermite {
namespace {

/// The position and the velocity, each with its derivatives, `since` after a star's time.
INFALL_FUNCTION PhasePoint<Jet> predicted_jets(Motion const& motion, double since,
                                               Derivative summed) {
  auto const [x, v, a] = motion.after(since, summed);
  Vector const jerk = motion.jerk + (motion.snap + motion.crackle * (0.5 * since)) * since;
  return {jets_of(x, v, a), jets_of(v, a, jerk)};
}

struct GatherStars {
  AddedPulls::Block block;
  Star* copies;

  INFALL_FUNCTION void operator()(int k) const {
    copies[k] = block.stars[block.active != nullptr ? block.active[k] : k];
  }
};

struct AddFields {
  AddedPulls::Block block;
  FieldSet set;
  AddedPull const* callers;  ///< Null, or in the order of the active stars.
  AddedPull* pulls;

  INFALL_FUNCTION void operator()(int k) const {
    int const i = block.active != nullptr ? block.active[k] : k;
    Star& star = block.stars[i];
    double const since = block.time.since(star.motion);
    PhasePoint<Jet> const now = predicted_jets(star.motion, since, block.corrector.summed);
    Jet const time(block.simulation_time, 1);
    MovingPull<Jet> moving = set.gravity(now.position, time);
    moving.include(set.friction(now, star.motion.mass, time));

    Triple<Jet> const& a = moving.field.acceleration;
    AddedPull added{
        {values_of(a), firsts_of(a), seconds_of(a), 1e-14 * sqrt(norm2(values_of(a))),
         moving.field.rate},
        moving.power,
        set.longest_step({values_of(now.position), values_of(now.velocity)}, time.value)};
    if (callers != nullptr) {
      added.pull = added.pull + callers[k].pull;
      added.power = added.power + callers[k].power;
    }
    if (since != 0) block.corrector.count_work(star, pulls[i], added, since);
    pulls[i] = added;
  }
};

/// The interval over which the caller's field is differenced: a power of two, so that stars share
/// it, and a fixed part of the star's step, so that rounding counts the same on every level.
double differencing_interval(Star const& star, double big_step) {
  bool const has_step = star.wish > 0 && star.wish < HUGE_VAL;
  return std::ldexp(1.0, std::ilogb(has_step ? std::min(star.wish, big_step) : big_step / 256) - 3);
}

/// Central differences along the predicted orbits of some of the stars, of the fourth order if the
/// snap is needed.
void difference_along_orbits(SimulationOptions const& options, AddedPulls::Block const& block,
                             Star const* stars, std::span<int const> chosen, double h,
                             AddedPull* answers) {
  std::vector<PhasePoint<double>> points(chosen.size());
  auto const points_after = [&](double shift) -> std::span<PhasePoint<double> const> {
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      Motion const& motion = stars[chosen[k]].motion;
      Kinematics const body =
          motion.after(block.time.since(motion) + shift, block.corrector.summed);
      points[k] = {body.position, body.velocity};
    }
    return points;
  };
  std::vector<ExternalPull> const middle =
      callers_pulls(options, block.simulation_time, points_after(0));
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    Vector const& a = middle[k].acceleration;
    answers[chosen[k]] = {{a, {}, {}, 1e-12 * length(a), middle[k].rate}, 0, HUGE_VAL};
  }

  struct Weights {
    double steps, jerk, snap;
  };
  std::vector<Weights> const stencil =
      block.corrector.is_sixth_order()
          ? std::vector<Weights>{{1, 2.0 / 3, 4.0 / 3}, {2, -1.0 / 12, -1.0 / 12}}
          : std::vector<Weights>{{1, 0.5, 1}};
  for (Weights const& weights : stencil) {
    for (double const side : {-1.0, 1.0}) {
      double const shift = side * weights.steps * h;
      std::vector<Force> const beside =
          callers_forces(options, block.simulation_time + shift, points_after(shift));
      for (std::size_t k = 0; k < chosen.size(); ++k) {
        Pull& pull = answers[chosen[k]].pull;
        Vector const change = triple(beside[k].acceleration) - pull.acceleration;
        pull.jerk = pull.jerk + change * (side * weights.jerk / h);
        pull.snap = pull.snap + change * (weights.snap / h / h);
      }
    }
  }

  // Its potential may change in any way, so all its work counts.
  for (int const k : chosen) {
    Motion const& motion = stars[k].motion;
    Pull const& pull = answers[k].pull;
    answers[k].power =
        dot(jets_of(pull.acceleration, pull.jerk, pull.snap),
            predicted_jets(motion, block.time.since(motion), block.corrector.summed).velocity);
  }
}

}  // namespace

bool AddedPulls::exists() const { return fields_->exists() || fields_->options().field_function; }

void AddedPulls::reserve(std::size_t stars) {
  if (exists()) pulls_.reserve(stars);
  if (!fields_->options().field_function) return;
  asking_.reserve(stars);
  answers_.reserve(stars);
}

AddedPull const* AddedPulls::renew(Block const& block) {
  if (!exists()) return nullptr;
  AddedPull const* const callers = fields_->options().field_function ? ask_caller(block) : nullptr;
  FieldSet const set =
      site_.is_host || !fields_->exists() ? fields_->on_host() : fields_->on_device(site_.exec);
  site_.for_each("infall::hermite::add_fields", block.count,
                 AddFields{block, set, callers, pulls_.data()});
  return pulls_.data();
}

AddedPull const* AddedPulls::ask_caller(Block const& block) {
  SimulationOptions const& options = fields_->options();
  Star* const stars = asking_.data();
  site_.for_each("infall::hermite::gather_stars", block.count, GatherStars{block, stars});
  site_.wait();
  std::map<double, std::vector<int>> by_interval;
  for (int k = 0; k < block.count; ++k) {
    by_interval[differencing_interval(stars[k], *options.time_step)].push_back(k);
  }
  ranks_.together([&] {
    for (auto const& [interval, chosen] : by_interval) {
      difference_along_orbits(options, block, stars, chosen, interval, answers_.data());
    }
  });
  return answers_.data();
}

}  // namespace infall::hermite
