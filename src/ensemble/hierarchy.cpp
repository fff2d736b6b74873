#include "ensemble/hierarchy.hpp"

#include <numeric>

#include "ensemble/algebra.hpp"

namespace infall::ensemble {
namespace {

/// Grows with how closely two bodies belong together. It is the square of the mean motion if they
/// are bound, and else negative, and the less so the deeper their potential is.
double tie_between(BodyState const& a, BodyState const& b, double gravitational_constant) {
  BodyState const pair = about(a, b);
  double const mu = gravitational_constant * (a.mass + b.mass);
  double const r = magnitude(pair.position);
  double const per_axis = 2 / r - inner(pair.velocity, pair.velocity) / mu;
  return per_axis > 0 ? mu * per_axis * per_axis * per_axis : -r / mu;
}

}  // namespace

std::span<Hierarchy::Orbit const> Hierarchy::orbits_of(std::span<BodyState const> bodies,
                                                       double gravitational_constant) {
  std::size_t const count = bodies.size();
  groups_.assign(bodies.begin(), bodies.end());
  left_.resize(count);
  std::iota(left_.begin(), left_.end(), 0);
  ties_.resize(count * count);
  orbits_.clear();
  auto const measure = [&](int a, int b) {
    ties_[a * count + b] = ties_[b * count + a] =
        tie_between(groups_[a], groups_[b], gravitational_constant);
  };
  auto const tie = [&](Orbit orbit) { return ties_[orbit.body * count + orbit.partner]; };
  auto const each_pair = [&](auto const& visit) {
    for (std::size_t i = 1; i < left_.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) visit(left_[i], left_[j]);
    }
  };

  each_pair(measure);
  while (left_.size() > 1) {
    Orbit best{left_[1], 0};
    each_pair([&](int a, int b) { best = tie({a, b}) > tie(best) ? Orbit{a, b} : best; });
    if (best.partner != 0 && groups_[best.body].mass > groups_[best.partner].mass) {
      std::swap(best.body, best.partner);
    }
    orbits_.push_back(best);
    groups_[best.partner] = barycentre(std::array{groups_[best.partner], groups_[best.body]});
    std::erase(left_, best.body);
    for (int const other : left_) {
      if (other != best.partner) measure(best.partner, other);
    }
  }
  return orbits_;
}

}  // namespace infall::ensemble
