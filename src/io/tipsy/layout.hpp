#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace infall::io::tipsy {

/// Tipsy's spline is Newtonian beyond 2 eps, and ours beyond 2.8 Plummer-equivalent lengths.
inline constexpr double eps_per_plummer_length = 1.4;
inline constexpr std::size_t bare_header_bytes = 28;
inline constexpr std::size_t padded_header_bytes = 32;

/// A record is a float mass, a position, a velocity and then `tail_floats` more, of which the last
/// is the potential.
struct Family {
  std::uint8_t type;
  std::size_t tail_floats;
  std::size_t softening_index;  ///< In the tail. Gas is softened by its smoothing length.
  std::array<std::string_view, 5> fields;  ///< The names of the tail's other values.
};
inline constexpr std::array<Family, 3> families{
    {{0, 5, 2, {"Density", "Temperature", "", "Metallicity"}},
     {1, 2, 0, {}},
     {4, 4, 2, {"Metallicity", "StellarFormationTime"}}}};

struct Layout {
  std::endian order{};
  std::array<std::uint64_t, 3> counts{};
  std::size_t header_bytes = padded_header_bytes;
  std::size_t position_width = 4;
  std::size_t velocity_width = 4;

  [[nodiscard]] std::uint64_t count() const { return counts[0] + counts[1] + counts[2]; }
  [[nodiscard]] std::size_t tail_offset() const {
    return 4 + 3 * (position_width + velocity_width);
  }
  [[nodiscard]] std::size_t record_bytes(Family const& family) const {
    return tail_offset() + 4 * family.tail_floats;
  }
  [[nodiscard]] std::uint64_t file_bytes() const {
    std::uint64_t bytes = header_bytes;
    for (std::size_t k = 0; k < families.size(); ++k) {
      bytes += counts[k] * record_bytes(families[k]);
    }
    return bytes;
  }
};

/// The auxiliary array of ids.
inline std::filesystem::path iord_path(std::filesystem::path path) { return path += ".iord"; }

}  // namespace infall::io::tipsy
