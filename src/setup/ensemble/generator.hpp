#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "io/ensemble/body_columns.hpp"
#include "io/ensemble/systems_file.hpp"
#include "setup/ensemble/settings.hpp"

namespace infall::setup {

/// The one system that --body describes.
Systems system_from_bodies(std::string_view text, io::OrbitConvention const& convention);

/// Systems round a base system: each point of --grid, in --clones copies that --scatter spreads.
/// System k depends on k and the seed alone.
class Generator {
 public:
  static constexpr std::uint64_t max_systems = std::uint64_t{1} << 32;

  /// A body's mass, radius, coordinates and elements, in the order of BodyQuantity.
  using Values = std::array<double, static_cast<std::size_t>(io::BodyQuantity::system)>;

  Generator(EnsembleSettings const& settings, Systems base, io::OrbitConvention const& convention);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Systems make(Share const& share) const;

  /// The quantities that vary, and their values in a system.
  [[nodiscard]] std::vector<std::string> varied_names() const;
  [[nodiscard]] std::vector<double> varied_values(std::uint64_t system) const;

 private:
  struct Variation {
    std::string name;
    std::size_t quantity;
    std::size_t body;
    /// A grid's first value, last value and count; a uniform range; or a standard deviation.
    std::vector<double> numbers;
    std::uint64_t stride = 0;  ///< Of a grid: the systems from one value to the next.
  };

  void add_variations(std::string_view text, std::string_view option);
  [[nodiscard]] std::vector<Values> values_of(std::uint64_t system) const;

  Systems base_;
  io::OrbitConvention convention_;
  std::uint64_t seed_;
  std::uint64_t size_;
  std::vector<Values> base_values_;
  std::vector<Variation> variations_;
  bool varies_elements_ = false;
  bool varies_coordinates_ = false;
};

}  // namespace infall::setup
