#include "setup/values/quantity.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <numbers>
#include <vector>

#include "io/refuse.hpp"
#include "io/table/column_units.hpp"
#include "io/table/text_fields.hpp"
#include "io/units.hpp"

namespace infall::setup {
namespace {

struct Unit {
  double size = 1;  ///< In cgs and degrees.
  Powers powers{};
  int power_of_h = 0;

  void include(Unit const& other, int power) {
    size = power > 0 ? size * std::pow(other.size, power) : size / std::pow(other.size, -power);
    powers = {powers.length + power * other.powers.length, powers.mass + power * other.powers.mass,
              powers.time + power * other.powers.time, powers.angle + power * other.powers.angle};
    power_of_h += power * other.power_of_h;
  }
};

std::optional<Unit> unit_named(std::string_view name) {
  using enum io::Dimension;
  if (name == "h") return Unit{1, {}, 1};
  // These would otherwise be taken for Mpc and m/s.
  if (name == "mpc" || name == "ms") return std::nullopt;
  for (auto const& [dimension, own] :
       {std::pair(length, powers::length), std::pair(mass, powers::mass),
        std::pair(time, powers::time), std::pair(speed, powers::speed),
        std::pair(angle, powers::angle)}) {
    if (auto const size = io::unit_size(name, dimension)) return Unit{*size, own};
  }
  return std::nullopt;
}

/// Reads factors such as km, s^-1 or (km/s)^2, with blanks, * or / between them.
class UnitReader {
 public:
  explicit UnitReader(std::string_view text) : rest_(text) {}

  std::optional<Unit> whole() {
    if (rest_.starts_with("1/") || rest_.starts_with("1 /")) rest_.remove_prefix(1);
    std::optional<Unit> const unit = product(0);
    return rest_.empty() ? unit : std::nullopt;
  }

 private:
  bool take(std::string_view mark) {
    rest_ = io::trimmed(rest_);
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  std::optional<Unit> product(int depth) {
    constexpr int deepest = 4;
    Unit unit;
    do {
      bool const divides = take("/");
      if (!divides) take("*");
      std::optional<Unit> const base = take("(") && depth < deepest ? bracket(depth) : name();
      std::optional<int> const power = exponent();
      if (!base || !power) return std::nullopt;
      unit.include(*base, divides ? -*power : *power);
      rest_ = io::trimmed(rest_);
    } while (!rest_.empty() && rest_.front() != ')');
    return unit;
  }

  std::optional<Unit> bracket(int depth) {
    std::optional<Unit> const inner = product(depth + 1);
    return take(")") ? inner : std::nullopt;
  }

  std::optional<Unit> name() {
    auto const is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_'; };
    std::string_view const word(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    rest_.remove_prefix(word.size());
    return unit_named(word);
  }

  std::optional<int> exponent() {
    constexpr int highest = 6;
    bool const is_marked = rest_.starts_with('^') || rest_.starts_with("**");
    if (is_marked && !take("^")) take("**");
    int power = 1;
    auto const [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), power);
    rest_.remove_prefix(end - rest_.data());
    bool const is_sound =
        !(is_marked && error != std::errc{}) && power >= -highest && power <= highest;
    return is_sound ? std::optional(power) : std::nullopt;
  }

  std::string_view rest_;
};

struct NumberAndUnit {
  double number;
  std::string_view unit;
};

/// Unset unless a finite number is followed by more.
std::optional<NumberAndUnit> split_value(std::string_view text) {
  constexpr std::size_t longest = 80;
  text = io::trimmed(text.substr(text.find('=') + 1));
  if (text.size() > longest || io::parse_number(text)) return std::nullopt;
  for (std::size_t digits = text.size(); digits-- > 1;) {
    auto const number = io::parse_number(text.substr(0, digits));
    if (!number) continue;
    std::string_view const unit = io::trimmed(text.substr(digits));
    bool const may_be_unit =
        std::ranges::any_of(unit, [](unsigned char c) { return std::isalpha(c); });
    return std::isfinite(*number) && may_be_unit ? std::optional(NumberAndUnit{*number, unit})
                                                 : std::nullopt;
  }
  return std::nullopt;
}

char const* kind_with_example(Powers of) {
  constexpr std::array<std::pair<Powers, char const*>, 9> kinds{
      {{powers::length, "a length, as in 50pc"},
       {powers::mass, "a mass, as in 1e5Msun"},
       {powers::time, "a time, as in 3Gyr"},
       {powers::speed, "a speed, as in 220km/s"},
       {powers::angle, "an angle, as in 25deg"},
       {powers::frequency, "an angular speed, as in 40km/s/kpc"},
       {powers::acceleration, "an acceleration, as in 2km/s/Myr"},
       {powers::potential, "a potential, as in 1000km^2/s^2"},
       {powers::density, "a density, as in 0.1Msun/pc^3"}}};
  auto const* const found = std::ranges::find(kinds, of, &std::pair<Powers, char const*>::first);
  return found != kinds.end() ? found->second : "no unit";
}

/// Codes' parsecs differ in the seventh digit and their solar masses in the fourth, but all mean
/// the same by 10^10 solar masses.
UnitSystem as_meant(UnitSystem units) {
  units.length_in_cm = rounded(units.length_in_cm, io::kiloparsec, 1e-6);
  units.mass_in_g = rounded(units.mass_in_g, io::solar_mass, 1e-3);
  return units;
}

/// So that 50pc has the bits of 0.05 kpc.
double times_ratio(double number, double ratio) {
  double const round = rounded(ratio, 1, 1e-13);
  double const inverse = std::round(1 / round);
  return round < 1 && rounded(inverse * round, 1, 1e-15) == 1 ? number / inverse : number * round;
}

double converted(NumberAndUnit const& value, std::string_view text, Powers wanted,
                 UnitsInForce const& units, std::string_view label) {
  std::optional<Unit> unit = UnitReader(value.unit).whole();
  if (!unit) {
    io::refuse("{} needs a finite number, or {}, not {}", label, kind_with_example(wanted),
               io::in_quotes(text));
  }
  if (wanted == powers::frequency && unit->powers.angle == 1) {
    unit->include({180 / std::numbers::pi, powers::angle}, -1);
  }
  if (unit->powers != wanted) {
    io::refuse("{} needs {}, not {}", label, kind_with_example(wanted), io::in_quotes(text));
  }
  if (wanted == powers::angle) return value.number * unit->size;
  if (!units.system) {
    io::refuse("{} is {}, but the particles' units are not known; give --units, or a plain number",
               label, io::in_quotes(text));
  }
  if (wanted == powers::time && units.times_are_expansion) {
    io::refuse("{} is {}, but the times of a comoving run are expansion factors", label,
               io::in_quotes(text));
  }
  int const power_of_h =
      unit->power_of_h + (units.are_over_h ? wanted.length + wanted.time + wanted.mass : 0);
  if (power_of_h != 0 && !units.little_h) {
    io::refuse("{} is {}, but the particles' units are {}over h, and h is not known; {}", label,
               io::in_quotes(text), units.are_over_h ? "" : "not ",
               units.are_over_h ? "write it as in 50kpc/h" : "write it without h");
  }
  double const number =
      times_ratio(value.number, unit->size / wanted.size_in(as_meant(*units.system))) *
      std::pow(units.little_h.value_or(1), power_of_h);
  if (!std::isfinite(number)) io::refuse("{} is too large: {}", label, io::in_quotes(text));
  return number;
}

std::vector<std::string_view> values_in(std::string_view text, char separator) {
  std::vector<std::string_view> values;
  io::split_fields(text, separator, values);
  return values;
}

}  // namespace

double rounded(double size, double base, double slack) {
  double const round = base * std::pow(10, std::round(std::log10(size / base)));
  return std::abs(size / round - 1) < slack ? round : size;
}

bool has_unit(std::string_view text, char separator) {
  return std::ranges::any_of(values_in(text, separator),
                             [](std::string_view value) { return split_value(value).has_value(); });
}

std::string in_numbers(std::string_view text, char separator, Powers powers,
                       UnitsInForce const& units, std::string_view label) {
  if (!has_unit(text, separator)) return std::string(text);
  std::vector<std::string> numbers;
  for (std::string_view const value : values_in(text, separator)) {
    auto const split = split_value(value);
    // In 1,2,3kpc the unit may be meant for all.
    if (!split && io::parse_number(value).value_or(0) != 0) {
      io::refuse("{} has a unit on only some of {}; give each its own", label, io::in_quotes(text));
    }
    numbers.push_back(split ? fmt::format("{}{}", value.substr(0, value.find('=') + 1),
                                          converted(*split, value, powers, units, label))
                            : std::string(value));
  }
  return fmt::format("{}", fmt::join(numbers, std::string_view(&separator, 1)));
}

double number_of(std::string_view text, Powers powers, UnitsInForce const& units,
                 std::string_view label) {
  double const number = io::parse_number(in_numbers(text, ',', powers, units, label)).value_or(NAN);
  if (std::isfinite(number)) return number;
  io::refuse("{} needs a finite number, not {}", label, io::in_quotes(text));
}

UnitSystem factors_between(UnitSystem const& from, UnitSystem const& to) {
  auto const factor = [&](Powers of) {
    return rounded(of.size_in(as_meant(from)) / of.size_in(as_meant(to)), 1, 1e-13);
  };
  return {factor(powers::length), factor(powers::mass), factor(powers::speed)};
}

double radius_200(double mass, std::optional<double> little_h, UnitsInForce const& units,
                  std::string_view label) {
  if (!units.system) {
    io::refuse("{}: m200 needs the critical density, but the units are not known; give --units",
               label);
  }
  double const h = little_h.value_or(units.little_h.value_or(0.7));
  if (!(h > 0 && h <= 2)) io::refuse("{}: little-h is H0 over 100 km/s/Mpc, not {}", label, h);
  double const hubble = (units.are_over_h ? 1 : h) * io::hubble_constant_in(*units.system);
  return std::cbrt(units.gravitational_constant * mass / (100 * hubble * hubble));
}

}  // namespace infall::setup
