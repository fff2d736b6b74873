#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "dynamics/hermite/sum/motion.hpp"

namespace infall::hermite {

/// What floats are multiplied by, so that any units fit: powers of two, which change no result's
/// bits.
struct Scales {
  double length = 1;
  double speed = 1;
  double mass = 1;

  bool operator==(Scales const&) const = default;
};

/// The largest magnitudes among some bodies.
struct Extent {
  double length = 0;
  double speed = 0;
  double mass = 0;

  void include(Triple<double> const& position, Triple<double> const& velocity, double own_mass) {
    length = std::max(length, largest(magnitudes(position)));
    speed = std::max(speed, largest(magnitudes(velocity)));
    mass = std::max(mass, own_mass);
  }

  /// m v / r^3 then fits a float from the whole extent down to the least that two floats resolve.
  [[nodiscard]] Scales scales(Arithmetic arithmetic) const {
    if (arithmetic == Arithmetic::double_) return {};
    auto const scale = [](double value, int exponent) {
      return value > 1e-100 && value < 1e100 ? std::ldexp(1.0, exponent - std::ilogb(value)) : 1.0;
    };
    return {scale(length, 20), scale(speed, 10), scale(mass, 0)};
  }
};

/// An integer as wide as Real. An id travels as its bits, in a Real's place.
template <class Real>
using Word = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;

/// A blank record has no mass, and lies this far out. Beyond half of that, nothing is a neighbour.
template <class Real>
inline constexpr Real blank_distance = sizeof(Real) == 4 ? 1e18 : 1e150;

/// Bodies as the pair loop reads them. Each has two quads, position and mass, and velocity and id.
/// A third has what the position lost in rounding, or for the snap the acceleration.
struct Records {
  Derivative derivative;
  Arithmetic arithmetic;
  Scales scales{};
  void* data = nullptr;

  static constexpr int quads_of(Derivative summed, Arithmetic in) {
    return summed == Derivative::snap || in == Arithmetic::double_single ? 3 : 2;
  }
  [[nodiscard]] INFALL_FUNCTION bool is_wide() const { return arithmetic == Arithmetic::double_; }
  [[nodiscard]] std::size_t bytes(std::size_t count) const {
    return count * quads_of(derivative, arithmetic) * (is_wide() ? 32 : 16);
  }
  template <class Real>
  [[nodiscard]] INFALL_FUNCTION Quad<Real>* at(int slot) const {
    return static_cast<Quad<Real>*>(data) + slot * quads_of(derivative, arithmetic);
  }

  INFALL_FUNCTION void write(int slot, Kinematics const& body, double mass, int id) const {
    is_wide() ? write_as<double>(slot, body, mass, id) : write_as<float>(slot, body, mass, id);
  }

  INFALL_FUNCTION void write_blank(int slot) const {
    double const far = is_wide() ? blank_distance<double> : blank_distance<float> / scales.length;
    write(slot, {{far, 0, 0}, {}, {}}, 0, 0);
  }

  /// Unsoftened and in the user's units. Infinite to a blank, or to a source with the target's id.
  [[nodiscard]] INFALL_FUNCTION double distance2(int slot, Records const& targets,
                                                 int target) const {
    double const r2 = norm2(position(slot) - targets.position(target));
    double const limit = 0.5 * (is_wide() ? blank_distance<double> : blank_distance<float>);
    bool const counts = r2 < limit * limit && id(slot) != targets.id(target);
    return counts ? r2 / (scales.length * scales.length) : HUGE_VAL;
  }

  [[nodiscard]] INFALL_FUNCTION int id(int slot) const {
    return is_wide() ? static_cast<int>(std::bit_cast<Word<double>>(at<double>(slot)[1].w))
                     : std::bit_cast<Word<float>>(at<float>(slot)[1].w);
  }

 private:
  template <class Real>
  INFALL_FUNCTION void write_as(int slot, Kinematics const& body, double mass, int body_id) const {
    Quad<Real>* const quads = at<Real>(slot);
    Triple<double> const exact = body.position * scales.length;
    Triple<Real> const leading = as<Real>(exact);
    quads[0] = join(leading, static_cast<Real>(mass * scales.mass));
    quads[1] =
        join(as<Real>(body.velocity * scales.speed), std::bit_cast<Real>(Word<Real>{body_id}));
    if (derivative == Derivative::snap) {
      quads[2] = join(as<Real>(body.acceleration), 0);
    } else if (arithmetic == Arithmetic::double_single) {
      quads[2] = join(as<Real>(exact - as<double>(leading)), 0);
    }
  }

  [[nodiscard]] INFALL_FUNCTION Triple<double> position(int slot) const {
    if (is_wide()) return xyz(at<double>(slot)[0]);
    Triple<double> const leading = as<double>(xyz(at<float>(slot)[0]));
    if (arithmetic == Arithmetic::single) return leading;
    return leading + as<double>(xyz(at<float>(slot)[2]));
  }
};

}  // namespace infall::hermite
