// Groups in a kernel, one to a thread.

#include <numbers>
#include <random>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "core/runtime.hpp"
#include "few_body/advance.hpp"
#include "few_body/hierarchy.hpp"
#include "support/catch.hpp"

namespace infall::few_body {
namespace {

using std::numbers::pi;

struct Trial {
  Group group{};
  double span = 0;
  Accuracy accuracy{1e-12, 0};
  Perturber perturber{};
  int perturbers = 0;
  Push on_centre{};
  Arrival arrival{};
};

struct Advance {
  Trial* trials;

  INFALL_FUNCTION void operator()(int k) const {
    Trial& trial = trials[k];
    Surroundings<> outside{&trial.perturber, trial.perturbers};
    trial.arrival = advance(trial.group, outside, 0, trial.span, trial.accuracy);
    trial.on_centre = outside.on_centre.taken;
  }
};

std::vector<Trial> advanced(std::vector<Trial> const& trials) {
  Exec const exec = start_runtime(Communicator());
  Buffer<Trial> buffer("infall::test::trials");
  for_each_index("infall::test::advance", exec, static_cast<int>(trials.size()),
                 Advance{buffer.upload(exec, trials)});
  return buffer.download(exec, trials.size());
}

/// A mass of 1 in all, with a = 1, at that eccentric anomaly.
Group pair_at(double share, double e, double anomaly) {
  double const minor = std::sqrt(1 - e * e);
  Group group;
  group.add(0, 1 - share, 0, {}, {});
  group.add(
      1, share, 0, {std::cos(anomaly) - e, minor * std::sin(anomaly), 0},
      Vector{-std::sin(anomaly), minor * std::cos(anomaly), 0} * (1 / (1 - e * std::cos(anomaly))));
  group.centre();
  return group;
}

double eccentricity(Conic const& orbit) {
  return 1 + 2 * orbit.energy() * orbit.pericentre() / orbit.mass;
}

TEST_CASE("Any pair follows its conic, by Kepler's solution and by regularised steps") {
  std::mt19937_64 engine(1);
  auto const uniform = [&] { return static_cast<double>(engine() >> 11) * 0x1p-53; };
  std::vector<Trial> trials;
  std::vector<Vector> expected;
  for (int k = 0; k < 192; ++k) {
    double const share = std::array{0.5, 1e-2, 1e-6, 0.0}[k / 2 % 4];
    double const e = k % 3 == 0 ? 1 : 1 - std::pow(1e-5, uniform());
    double const first = 1 + 4 * uniform();
    double const last = 1 + 4 * uniform() + 2 * pi * (k % 7 - 3);
    // A perturber without mass changes nothing, but rules out Kepler's solution.
    trials.push_back({.group = pair_at(share, e, first),
                      .span = last - first - e * (std::sin(last) - std::sin(first)),
                      .perturber = {0, {{50, 0, 0}, {}, {50, 0, 0}, {}, 1}},
                      .perturbers = k % 2});
    expected.push_back(pair_at(share, e, last).orbit(0, 1).x);
  }
  std::vector<Trial> const ends = advanced(trials);
  for (std::size_t k = 0; k < ends.size(); ++k) {
    CAPTURE(k);
    CHECK(ends[k].arrival.kind == Arrival::Kind::end);
    // A light body is regularised less exactly, which shows when it falls head-on.
    bool const is_light = ends[k].group.mass[1] < 1e-3;
    CHECK(length(ends[k].group.orbit(0, 1).x - expected[k]) < (is_light ? 1e-6 : 1e-8));
  }
}

TEST_CASE("A hyperbolic pair turns by Rutherford's angle") {
  // With |a| = 1 and e = 2, from the anomaly -8 to 8.
  auto const at = [](double anomaly) {
    double const rate = 1 / (2 * std::cosh(anomaly) - 1);
    Group group;
    group.add(0, 0.5, 0, {}, {});
    group.add(1, 0.5, 0, {2 - std::cosh(anomaly), std::sqrt(3.0) * std::sinh(anomaly), 0},
              Vector{-std::sinh(anomaly), std::sqrt(3.0) * std::cosh(anomaly), 0} * rate);
    group.centre();
    return group;
  };
  Trial trial{.group = at(-8),
              .span = 2 * (2 * std::sinh(8) - 8),
              .perturber = {0, {{0, 0, 1e6}, {}, {0, 0, 1e6}, {}, 1}}};
  trial.perturbers = GENERATE(0, 1);
  Conic const end = advanced({trial}).front().group.orbit(0, 1);
  CHECK(length(end.x - at(8).orbit(0, 1).x) < 1e-8 * end.distance());
  CHECK(length(end.v - at(8).orbit(0, 1).v) < 1e-8);
}

TEST_CASE("Kozai cycles reach the same eccentricity with and without slow-down") {
  double const inclination = 65 * pi / 180;
  Trial trial{.group = pair_at(0, 0.05, 0), .span = 800};
  double const speed = std::sqrt(2.0 / 20);
  trial.group.add(2, 1, 0, {20, 0, 0},
                  {0, speed * std::cos(inclination), speed * std::sin(inclination)});
  trial.group.centre();
  std::vector<Trial> trials{trial, trial};
  trials[0].accuracy = {1e-8, 0};
  trials[1].accuracy = {1e-8, 1e-2};
  double highest[2] = {};
  for (int k = 0; k < 32; ++k) {
    trials = advanced(trials);
    for (int t = 0; t < 2; ++t) {
      highest[t] = std::max(highest[t], eccentricity(trials[t].group.orbit(0, 1)));
    }
  }
  double const expected = std::sqrt(1 - 5.0 / 3 * std::pow(std::cos(inclination), 2));
  CHECK_THAT(highest[0], WithinAbs(expected, 0.02));
  CHECK_THAT(highest[1], WithinAbs(expected, 0.02));
  CHECK(length(trials[0].group.orbit(0, 1).x - trials[1].group.orbit(0, 1).x) > 1e-3);
}

TEST_CASE("A very hard binary in a triple is slowed, and the true energy is kept") {
  // Unslowed, this would be 1e9 orbits.
  Trial trial{.group = pair_at(0.3, 0.7, 1), .span = 2 * pi * 1e9, .accuracy = {1e-11, 1e-5}};
  trial.group.add(2, 1, 0, {1e6, 0, 0}, {0, 6e-4, 9e-4});
  trial.group.centre();
  Group const end = advanced({trial}).front().group;
  CHECK_THAT(end.energy(), WithinRel(trial.group.energy(), 1e-9));
  CHECK_THAT(hierarchy_of(end).orbit.energy(),
             WithinRel(hierarchy_of(trial.group).orbit.energy(), 1e-6));
}

TEST_CASE("A binary pushes a perturber with its quadrupole, and recoils") {
  // Over whole orbits, a circular binary acts as a ring. On its axis that pulls less than a point,
  // by 3 mu a^2 / (2 d^4).
  constexpr double d = 300;
  Trial const trial{.group = pair_at(0.25, 0, 0),
                    .span = 6 * pi,
                    .perturber = {2, {{0, 0, d}, {}, {0, 0, d}, {}, 6 * pi}},
                    .perturbers = 1};
  Trial const end = advanced({trial}).front();
  Vector const push = end.perturber.reaction.taken.velocity;
  CHECK_THAT(push.z, WithinRel(1.5 * 0.25 * 0.75 / std::pow(d, 4) * trial.span, 1e-4));
  CHECK(length(end.on_centre.velocity + push * 2) < 1e-9 * push.z);
}

TEST_CASE("Members that fall together stop when they touch") {
  Trial trial{.group = pair_at(0.5, 1, pi), .span = 10};
  trial.group.radius[0] = trial.group.radius[1] = 0.25;
  Arrival const arrival = advanced({trial}).front().arrival;
  CHECK(arrival.kind == Arrival::Kind::contact);
  // Where 1 - cos E = 0.5.
  CHECK_THAT(arrival.time, WithinAbs(2 * pi / 3 + std::sin(pi / 3), 1e-4));
}

TEST_CASE("A group that is not finite fails, and does not hang") {
  Trial trial{.group = pair_at(0.5, 0.5, 0), .span = 1};
  trial.group.add(2, 1, 0, {NAN, 0, 0}, {});
  CHECK(advanced({trial}).front().arrival.kind == Arrival::Kind::failure);
}

}  // namespace
}  // namespace infall::few_body
