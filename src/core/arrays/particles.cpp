#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <infall/error.hpp>
#include <infall/particles.hpp>

#include "core/arrays/validate.hpp"

namespace infall {
namespace {

void check_length(char const* column, std::size_t length, std::size_t count, bool optional) {
  if (length == count || (optional && length == 0)) return;
  throw InputError(fmt::format("there are {} positions but {} {}", count, length, column));
}

void check_vectors(char const* name, std::vector<Vector3> const& column, std::uint64_t first) {
  for (std::size_t row = 0; row < column.size(); ++row) {
    auto const [x, y, z] = column[row];
    if (std::isfinite(x) && std::isfinite(y) && std::isfinite(z)) continue;
    throw InputError(
        fmt::format("row {}: the {} ({}, {}, {}) is not finite; mend or remove that particle",
                    first + row + 1, name, x, y, z));
  }
}

void check_magnitudes(char const* name, std::vector<double> const& column, std::uint64_t first) {
  for (std::size_t row = 0; row < column.size(); ++row) {
    double const value = column[row];
    if (std::isfinite(value) && value >= 0) continue;
    throw InputError(fmt::format("row {}: the {} {} is {}; mend or remove that particle",
                                 first + row + 1, name, value,
                                 std::isfinite(value) ? "negative" : "not finite"));
  }
}

void check_column_name(std::string const& name) {
  auto const is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || name.size() > 64 || !std::ranges::all_of(name, is_plain)) {
    throw InputError(fmt::format(
        "a column cannot be named '{:.80}'; use up to 64 letters, digits and underscores", name));
  }
  for (char const* taken : {"Coordinates", "Velocities", "Masses", "ParticleIDs", "Softenings",
                            "InputRows", "Acceleration", "Potential"}) {
    if (name == taken)
      throw InputError(
          fmt::format("snapshots have their own '{}'; name that column otherwise", name));
  }
}

}  // namespace

void require_same_columns(Particles const& share, Communicator const& ranks) {
  std::string own;
  for (auto const& column : share.columns) own += column.first + ' ';
  std::string first = own;
  ranks.broadcast(first);
  if (ranks.any(own != first)) throw InputError("the ranks' particles have unlike named columns");
}

void validate(Particles const& particles) { validate(particles, 0); }

void validate(Particles const& particles, std::uint64_t first_row) {
  std::size_t const count = particles.size();
  check_length("masses", particles.masses.size(), count, false);
  check_length("velocities", particles.velocities.size(), count, true);
  check_length("softenings", particles.softenings.size(), count, true);
  check_length("ids", particles.ids.size(), count, true);
  check_length("types", particles.types.size(), count, true);
  for (auto const& [name, values] : particles.columns) {
    check_column_name(name);
    check_length(name.c_str(), values.size(), count, false);
  }
  check_vectors("position", particles.positions, first_row);
  check_vectors("velocity", particles.velocities, first_row);
  check_magnitudes("mass", particles.masses, first_row);
  check_magnitudes("softening", particles.softenings, first_row);
}

}  // namespace infall
