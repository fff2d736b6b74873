#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <infall/simulation.hpp>
#include <infall/solver.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "dynamics/integrators.hpp"

namespace infall::io {

/// How files and the front ends spell the values of an enumeration, in their order.
template <class Enum>
inline constexpr std::array<std::string_view, 0> names{};

template <>
inline constexpr std::array<std::string_view, 5> names<Method>{"auto", "fmm", "tree", "direct",
                                                               "mesh"};
template <>
inline constexpr std::array<std::string_view, 2> names<Precision>{"mixed", "double"};
template <>
inline constexpr std::array<std::string_view, 2> names<Kernel>{"spline", "plummer"};
template <>
inline constexpr std::array<std::string_view, 2> names<PairSoftening>{"max", "mean"};
template <>
inline constexpr std::array<std::string_view, 2> names<Curve>{"hilbert", "morton"};
template <>
inline constexpr std::array<std::string_view, integrators.size() + 1> names<Integrator> = [] {
  std::array<std::string_view, integrators.size() + 1> all;
  all.at(static_cast<std::size_t>(Integrator::automatic)) = "auto";
  for (IntegratorEntry const& entry : integrators) {
    all.at(static_cast<std::size_t>(entry.integrator)) = entry.name;
  }
  return all;
}();
template <>
inline constexpr std::array<std::string_view, 5> names<Stepping>{"fixed", "acceleration",
                                                                 "dynamical", "tidal", "auto"};
template <>
inline constexpr std::array<std::string_view, 2> names<EscapeCentre>{"centre-of-mass", "origin"};
template <>
inline constexpr std::array<std::string_view, 11> names<Profile>{
    "point-mass", "plummer",   "hernquist", "nfw",         "miyamoto-nagai", "logarithmic",
    "uniform",    "power-law", "bar",       "long-murali", "friction"};

template <class Enum>
std::string name_of(Enum value) {
  return std::string(names<Enum>.at(static_cast<std::size_t>(value)));
}

template <class Enum>
std::optional<Enum> named(std::string_view name) {
  auto const found = std::find(names<Enum>.begin(), names<Enum>.end(), name);
  if (found == names<Enum>.end()) return std::nullopt;
  return static_cast<Enum>(found - names<Enum>.begin());
}

}  // namespace infall::io
