#pragma once

#include <infall/ensemble.hpp>

#include "ensemble/elements.hpp"
#include "io/names.hpp"

namespace infall::io {

template <>
inline constexpr std::array<std::string_view, 8> names<EnsembleIntegrator>{
    "hermite", "hermite-adaptive", "rkck", "wh", "verlet", "midpoint", "gauss", "regularised"};
template <>
inline constexpr std::array<std::string_view, 5> names<Response>{"ignore", "log", "stop", "both",
                                                                 "merge"};
template <>
inline constexpr std::array<std::string_view, 3> names<EnsembleMapping>{"auto", "lane", "team"};
template <>
inline constexpr std::array<std::string_view, 7> names<SystemStatus>{
    "active", "disabled", "ejected", "encounter", "collision", "crossing", "unresolved"};
template <>
inline constexpr std::array<std::string_view, 8> names<EventKind>{
    "snapshot", "ejection", "encounter",   "collision",
    "crossing", "transit",  "occultation", "radial-velocity"};
template <>
inline constexpr std::array<std::string_view, 4> names<ensemble::Centre>{"origin", "astrocentric",
                                                                         "barycentric", "jacobi"};

}  // namespace infall::io
