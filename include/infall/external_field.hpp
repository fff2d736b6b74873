#pragma once

#include <array>
#include <infall/particles.hpp>
#include <optional>
#include <vector>

namespace infall {

/// `bar` is Dehnen's. `friction` is no potential, but Chandrasekhar's drag on the particles from
/// the matter of the other fields.
enum class Profile {
  point_mass,
  plummer,
  hernquist,
  nfw,
  miyamoto_nagai,
  logarithmic,
  uniform,
  power_law,
  bar,
  long_murali,
  friction
};

/// A row of the table that a field's centre follows. All rows have a velocity, or none.
struct Waypoint {
  double time = 0;
  Vector3 position{};
  std::optional<Vector3> velocity{};

  bool operator==(Waypoint const&) const = default;
};

/// A potential whose axis is z. Each profile reads only the members that name it, and those of its
/// motion. Fields with the same centre and the same motion of that centre are one rigid body.
struct ExternalField {
  Profile profile = Profile::point_mass;
  Vector3 centre{};
  /// For all but `logarithmic`, `uniform` and `bar`. For `nfw`, 4 pi rho_0 scale^3. For `friction`
  /// the satellite's, or 0 for each particle's own.
  double mass = 0;
  /// The scale radius. For `point_mass` the equatorial radius, for `logarithmic` the core's, for
  /// `power_law` the cut-off, and for `friction` the satellite's half-mass radius.
  double scale = 0;
  double height = 0;  ///< Of `miyamoto_nagai` and `long_murali`.
  /// The zonal harmonics of `point_mass`.
  double j2 = 0;
  double j4 = 0;
  double j6 = 0;
  /// The circular speed far out, and the potential's axis ratios, of `logarithmic`.
  double speed = 0;
  double y_ratio = 1;
  double z_ratio = 1;
  Vector3 acceleration{};  ///< Of `uniform`.
  double slope = 0;        ///< The density of `power_law` falls as r^-slope.
  double amplitude = 0;    ///< Of the potential of `bar`.
  double half_length = 0;  ///< Of `long_murali`.

  /// The time at which the field has its `centre`, `velocity` and `angle`.
  double epoch = 0;
  /// With one, the centre follows its own orbit in the other fields.
  std::optional<Vector3> velocity{};
  /// In order of time. With one, the centre follows it, and `centre` is an offset from it.
  std::vector<Waypoint> path{};
  double angle = 0;          ///< Of the field's x axis, in degrees, anticlockwise about z.
  double pattern_speed = 0;  ///< Likewise, in radians per time.

  /// Between these times the field's strength goes smoothly from one factor to the other.
  std::optional<std::array<double, 2>> growth_times{};
  std::array<double, 2> growth_factors{0, 1};

  /// Whether the centre's own orbit has Chandrasekhar's friction from the other fields' matter.
  bool friction = false;
  std::optional<double> friction_mass{};    ///< Unset: `mass`.
  std::optional<double> friction_radius{};  ///< Unset: the half-mass radius, or else `scale`.
  /// For either kind of friction. Unset: from the distance, the speed and the satellite's size.
  std::optional<double> coulomb_logarithm{};
};

/// The bulge, disc and halo of MWPotential2014 (Bovy 2015), whose circular speed at `radius` is
/// `speed`. For the Milky Way these are 8 kpc and 220 km/s.
std::vector<ExternalField> milky_way(double gravitational_constant, double radius, double speed);

}  // namespace infall
