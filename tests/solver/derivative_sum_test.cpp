#include "dynamics/hermite/sum/derivative_sum.hpp"

#include <cmath>
#include <random>

#include "distributed/ranks.hpp"
#include "support/catch.hpp"

namespace infall::hermite {
namespace {

using Exact = std::array<long double, 3>;

std::vector<Source> random_sources(int count, double unit = 1) {
  std::mt19937_64 random(count);
  std::normal_distribution<double> normal;
  auto const draw = [&] {
    return Vector3{unit * normal(random), unit * normal(random), unit * normal(random)};
  };
  std::vector<Source> sources(count);
  for (int i = 0; i < count; ++i) {
    sources[i] = {draw(),   draw(), draw(),         draw(),
                  draw(),   draw(), 0.01 * (i % 5), unit * (1 + i % 3),
                  7 * i - 1};
  }
  return sources;
}

DerivativeSum sums_with(std::vector<Source> const& sources, Derivative summed, Arithmetic in) {
  DerivativeSum sums(summed, in, test::ranks());
  for (int slot = static_cast<int>(sources.size()); slot-- > 0;)
    sums.set_source(slot, sources[slot]);
  return sums;
}

/// The Taylor series up to the `order`-th derivative.
Exact place(Source const& body, long double time, int order) {
  Exact sum{};
  long double weight = 1;
  int power = 0;
  for (Vector3 const& term :
       {body.position, body.velocity, body.acceleration, body.jerk, body.snap, body.crackle}) {
    for (int axis = 0; axis < 3; ++axis) sum[axis] += power <= order ? weight * term[axis] : 0;
    weight *= (time - body.time) / ++power;
  }
  return sum;
}

struct Expected {
  Exact acceleration{};
  long double potential = 0;
  std::vector<std::pair<long double, int>> by_distance;
};

Expected sum_exactly(std::vector<Source> const& sources, int target, long double time, int order,
                     double softening2) {
  Expected sum;
  Exact const here = place(sources[target], time, order);
  for (Source const& source : sources) {
    if (source.id == sources[target].id) continue;
    Exact r = place(source, time, order);
    for (int axis = 0; axis < 3; ++axis) r[axis] -= here[axis];
    long double const r2 = r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
    long double const depth = source.mass / std::sqrt(r2 + softening2);
    sum.potential -= depth;
    for (int axis = 0; axis < 3; ++axis)
      sum.acceleration[axis] += depth / (r2 + softening2) * r[axis];
    sum.by_distance.emplace_back(r2, source.id);
  }
  return sum;
}

double relative_miss(Vector3 const& found, Exact const& exact) {
  return static_cast<double>(
      std::hypot(found[0] - exact[0], found[1] - exact[1], found[2] - exact[2]) /
      std::hypot(exact[0], exact[1], exact[2]));
}

TEST_CASE(
    "The derivative sums are those of long doubles, and their derivatives their differences") {
  auto const [summed, in, tolerance] = GENERATE(table<Derivative, Arithmetic, double>({
      {Derivative::acceleration, Arithmetic::single, 1e-4},
      {Derivative::jerk, Arithmetic::single, 1e-4},
      {Derivative::jerk, Arithmetic::double_single, 1e-5},
      {Derivative::jerk, Arithmetic::double_, 1e-12},
      {Derivative::snap, Arithmetic::double_, 1e-12},
  }));
  // On the host, with few targets, and with many.
  auto const [count, wanted] = GENERATE(table<int, int>({{9, 9}, {4099, 3}, {701, 701}}));
  double const unit = in == Arithmetic::double_single ? 1e25 : 1;
  double const softening2 = count == 701 ? 0 : 0.01 * unit * unit;
  CAPTURE(summed, in, count);
  std::vector<Source> const sources = random_sources(count, unit);
  DerivativeSum sums = sums_with(sources, summed, in);
  constexpr long double time = 0.125;
  sums.predict(time);
  std::vector<Target> targets(wanted);
  for (int k = 0; k < wanted; ++k) {
    targets[k] = sums.predicted(k);
    targets[k].neighbour_radius2 = unit * unit;
  }
  sums.start(targets, count, softening2);
  std::vector<Result> const results(sums.finish().begin(), sums.finish().end());

  int const order = summed == Derivative::snap ? 5 : summed == Derivative::jerk ? 3 : 0;
  for (int k = (wanted - 1) % 50; k < wanted; k += wanted > 50 ? 50 : 1) {
    constexpr long double h = 1e-5;
    Expected const now = sum_exactly(sources, k, time, order, softening2);
    Exact const before = sum_exactly(sources, k, time - h, order, softening2).acceleration;
    Exact const after = sum_exactly(sources, k, time + h, order, softening2).acceleration;
    Exact jerk;
    Exact snap;
    for (int axis = 0; axis < 3; ++axis) {
      jerk[axis] = (after[axis] - before[axis]) / (2 * h);
      snap[axis] = (after[axis] - 2 * now.acceleration[axis] + before[axis]) / (h * h);
    }
    CHECK(relative_miss(results[k].acceleration, now.acceleration) < tolerance);
    CHECK_THAT(results[k].potential, WithinRel(static_cast<double>(now.potential), tolerance));
    if (order >= 3) CHECK(relative_miss(results[k].jerk, jerk) < tolerance + 1e-6);
    if (order == 5) CHECK(relative_miss(results[k].snap, snap) < 1e-5);

    auto const [least, nearest] = std::ranges::min(now.by_distance);
    CHECK(results[k].nearest_id == nearest);
    CHECK_THAT(results[k].nearest_distance2, WithinRel(static_cast<double>(least), tolerance));
    std::vector<int> within;
    for (auto const& [r2, id] : now.by_distance) {
      if (r2 < unit * unit) within.push_back(id);
    }
    CHECK(std::ranges::equal(sums.neighbours(k), within));
  }

  sums.start(targets, count, softening2);
  CHECK(
      std::ranges::equal(sums.finish(), results, {}, &Result::acceleration, &Result::acceleration));
}

TEST_CASE("Two floats resolve a close pair far from the origin") {
  std::vector<Source> sources = random_sources(5000);
  sources[10] = {.position = {100, 0, 0}, .mass = 1, .id = -10};
  sources[4900] = {.position = {100 + 1e-6, 0, 0}, .mass = 1, .id = -11};
  DerivativeSum sums = sums_with(sources, Derivative::jerk, Arithmetic::double_single);
  sums.start(std::array{sums.predicted(10)}, 5000, 0);
  Result const found = sums.finish().front();
  CHECK_THAT(found.acceleration[0], WithinRel(1e12, 1e-5));
  CHECK(found.nearest_id == -11);
}

TEST_CASE("A target alone among empty slots feels nothing, and has no neighbour") {
  DerivativeSum sums(Derivative::jerk, Arithmetic::double_single, test::ranks());
  int const slot = GENERATE(0, 9000);
  sums.set_source(slot, {.position = {1, 2, 3}, .mass = 1, .id = 4});
  sums.start(std::array{sums.predicted(slot)}, slot + 1, 0);
  Result const found = sums.finish().front();
  CHECK(found.acceleration == Vector3{});
  CHECK(found.potential == 0);
  CHECK(found.nearest_id == -1);
  CHECK(sums.neighbours(0).empty());
}

}  // namespace
}  // namespace infall::hermite
