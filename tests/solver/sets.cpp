#include "solver/sets.hpp"

#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <random>

#include "models/benchmark_sets.hpp"

namespace infall::test {
namespace {

class Draw {
 public:
  double uniform() { return (static_cast<double>(engine_() >> 11) + 0.5) * 0x1p-53; }
  double angle() { return 2 * std::numbers::pi * uniform(); }
  double normal() {
    double const radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(angle());
  }
  Vector3 on_sphere(double radius, Vector3 const& centre = {}) {
    double const z = 2 * uniform() - 1;
    double const phi = angle();
    double const across = radius * std::sqrt(1 - z * z);
    return {centre[0] + across * std::cos(phi), centre[1] + across * std::sin(phi),
            centre[2] + radius * z};
  }
  Vector3 in_ball(double radius, Vector3 const& centre = {}) {
    return on_sphere(radius * std::cbrt(uniform()), centre);
  }
  Vector3 in_disc() {
    double const radius = -std::log(uniform() * uniform());
    double const phi = angle();
    return {radius * std::cos(phi), radius * std::sin(phi), 0.005 * normal()};
  }

 private:
  std::mt19937_64 engine_{2024};  // NOLINT(cert-msc32-c,cert-msc51-cpp): tests repeat.
};

}  // namespace

void add(Particles& particles, Vector3 const& position, double mass) {
  particles.positions.push_back(position);
  particles.masses.push_back(mass);
}

Particles make_set(std::string const& name, std::size_t count) {
  Draw draw;
  Particles set;
  double const mass = 1 / static_cast<double>(count);
  std::map<std::string, std::function<void(std::size_t)>> const makers{
      {"disc", [&](std::size_t) { add(set, draw.in_disc(), mass); }},
      {"shell", [&](std::size_t) { add(set, draw.on_sphere(1), mass); }},
      {"line", [&](std::size_t) { add(set, {draw.uniform(), 0.25, -3}, mass); }},
      {"plane", [&](std::size_t) { add(set, {draw.uniform(), 1, draw.uniform()}, mass); }},
      {"filament",
       [&](std::size_t) {
         double const t = 6 * draw.uniform();
         add(set, draw.in_ball(0.01, {t, std::sin(t), 0.3 * t}), mass);
       }},
      {"mass spectrum",
       [&](std::size_t) {
         double const weight = std::pow(10.0, -6 * draw.uniform());
         add(set, draw.in_ball(1), 14 * mass * weight);
       }},
      {"point mass",
       [&](std::size_t i) {
         add(set, i == 0 ? Vector3{} : draw.in_disc(), i == 0 ? 1 : 1e-4 * mass);
       }},
      {"zoom",
       [&](std::size_t i) {
         double const size = std::pow(0.03, static_cast<double>(i % 4));
         add(set, draw.in_ball(size, {0.3, 0.2, 0.1}), 4 * mass * size * size);
       }},
      {"binaries",
       [&](std::size_t i) {
         double const separation = std::pow(10.0, -4 - 6 * draw.uniform());
         add(set, i % 2 == 0 ? draw.in_ball(1) : draw.on_sphere(separation, set.positions.back()),
             mass);
       }},
      {"lattice",
       [&](std::size_t i) {
         auto const side = static_cast<std::size_t>(std::ceil(std::cbrt(count)));
         std::size_t const row = i / side;
         std::size_t const layer = row / side;
         add(set,
             {static_cast<double>(i % side), static_cast<double>(row % side),
              static_cast<double>(layer)},
             mass);
       }},
      {"cusp with repeats",
       [&](std::size_t) {
         Vector3 position = draw.on_sphere(std::pow(draw.uniform(), 4), {1, 1, 1});
         for (double& x : position) x = static_cast<float>(x);
         add(set, position, mass);
       }},
  };
  auto const maker = makers.find(name);
  if (maker == makers.end()) return models::benchmark_set(name, count);
  for (std::size_t i = 0; i < count; ++i) maker->second(i);
  return set;
}

}  // namespace infall::test
