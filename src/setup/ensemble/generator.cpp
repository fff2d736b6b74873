#include "setup/ensemble/generator.hpp"

#include <algorithm>
#include <cmath>

#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "models/random_stream.hpp"

namespace infall::setup {
namespace {

using io::BodyQuantity;

std::vector<std::string_view> pieces_of(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  io::split_fields(text, separator, pieces);
  std::erase(pieces, "");
  return pieces;
}

/// NAME=NUMBER:NUMBER:...
struct Assignment {
  std::string_view name;
  std::vector<double> numbers{};

  Assignment(std::string_view text, std::string_view option) {
    std::size_t const equals = text.find('=');
    name = io::trimmed(text.substr(0, equals));
    std::string_view const rest = equals == std::string_view::npos ? "" : text.substr(equals + 1);
    for (std::string_view const piece : pieces_of(rest, ':')) {
      numbers.push_back(io::parse_number(piece).value_or(NAN));
    }
    if (numbers.empty() ||
        !std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); })) {
      io::refuse("{} needs a name, = and finite numbers, not {}", option, io::in_quotes(text));
    }
  }
};

BodyQuantity body_quantity(std::string_view name, std::string_view option) {
  auto const quantity = io::body_quantity_named(name);
  if (quantity && *quantity < BodyQuantity::system) return *quantity;
  io::refuse(
      "{} has no quantity {}; there are m, radius, a, e, i, node, peri, mean_anomaly, x, y, z, vx, "
      "vy and vz",
      option, io::in_quotes(name));
}

/// Appends a system, from the bodies' elements or else their coordinates.
void append_system(std::vector<Generator::Values> const& bodies, bool has_elements,
                   io::OrbitConvention const& convention, Systems& systems) {
  std::vector<double> masses;
  std::vector<ensemble::Elements> orbits;
  std::vector<BodyState> states;
  for (auto const& [m, radius, x, y, z, vx, vy, vz, a, e, i, node, peri, mean] : bodies) {
    masses.push_back(m);
    systems.radii.push_back(radius);
    // A negative e, which a scatter can give, is the same ellipse seen from its other end.
    double const turn = e < 0 ? 180 : 0;
    orbits.push_back({a, std::abs(e), i, node, peri + turn, mean - turn});
    states.push_back({m, {x, y, z}, {vx, vy, vz}});
  }
  if (!(masses.front() > 0)) io::refuse("body 0 has no mass; put the star first");
  if (has_elements) {
    states =
        ensemble::assemble(masses, orbits, convention.centre, convention.gravitational_constant);
  }
  for (BodyState const& state : states) {
    systems.masses.push_back(state.mass);
    systems.positions.push_back(state.position);
    systems.velocities.push_back(state.velocity);
  }
}

struct DescribedBodies {
  std::vector<Generator::Values> values{};
  bool has_elements = false;
};

DescribedBodies parse_bodies(std::string_view text) {
  DescribedBodies bodies;
  bool has_coordinates = false;
  for (std::string_view const body : pieces_of(text, ';')) {
    Generator::Values& values = bodies.values.emplace_back();
    for (std::string_view const piece : pieces_of(body, ',')) {
      Assignment const assignment(piece, "--body");
      BodyQuantity const quantity = body_quantity(assignment.name, "--body");
      if (assignment.numbers.size() > 1)
        io::refuse("--body needs one number in {}", io::in_quotes(piece));
      if (io::is_element(quantity) && bodies.values.size() == 1) {
        io::refuse("the first --body is the star, which has no orbit; give it only m and radius");
      }
      values[static_cast<std::size_t>(quantity)] = assignment.numbers.front();
      bodies.has_elements = bodies.has_elements || io::is_element(quantity);
      has_coordinates = has_coordinates || io::is_coordinate(quantity);
    }
  }
  if (bodies.has_elements && has_coordinates) {
    io::refuse("--body has both elements and coordinates; keep to one kind");
  }
  if (bodies.values.size() < 2 || bodies.values.size() > Systems::max_bodies) {
    io::refuse("--body needs 2 to {} bodies, as in 'm=1;m=1e-3,a=1'", Systems::max_bodies);
  }
  return bodies;
}

std::vector<Generator::Values> describe_base(Systems const& base,
                                             io::OrbitConvention const& convention) {
  std::vector<BodyState> states(base.bodies);
  for (int k = 0; k < base.bodies; ++k)
    states[k] = {base.masses[k], base.positions[k], base.velocities[k]};
  auto const relative = ensemble::relative_to(convention.centre, states);
  std::vector<Generator::Values> values(base.bodies);
  for (int k = 0; k < base.bodies; ++k) {
    auto const [x, y, z] = base.positions[k];
    auto const [vx, vy, vz] = base.velocities[k];
    auto const [a, e, i, node, peri, mean] =
        k == 0 ? ensemble::Elements{}
               : ensemble::elements_of(relative[k].state,
                                       convention.gravitational_constant * relative[k].mass);
    values[k] = {base.masses[k], base.radii[k], x, y, z, vx, vy, vz, a, e, i, node, peri, mean};
  }
  return values;
}

}  // namespace

Systems system_from_bodies(std::string_view text, io::OrbitConvention const& convention) {
  DescribedBodies const bodies = parse_bodies(text);
  Systems system{.bodies = static_cast<int>(bodies.values.size()),
                 .ids = {0},
                 .times = {0},
                 .statuses = {SystemStatus::active}};
  append_system(bodies.values, bodies.has_elements, convention, system);
  return system;
}

Generator::Generator(EnsembleSettings const& settings, Systems base,
                     io::OrbitConvention const& convention)
    : base_(std::move(base)),
      convention_(convention),
      seed_(settings.seed.value_or(1)),
      size_(settings.clones.value_or(1)),
      base_values_(describe_base(base_, convention)) {
  if (size_ == 0 || size_ > max_systems) io::refuse("--clones is {}; give 1 to 2^32", size_);
  add_variations(settings.grid, "--grid");
  add_variations(settings.scatter, "--scatter");
  if (varies_elements_ && varies_coordinates_) {
    io::refuse("--grid and --scatter vary both elements and coordinates; keep to one kind");
  }
  if (settings.bodies.empty() || varies_coordinates_) return;
  // The user's own elements keep the angles that a circular or flat orbit's state has lost.
  if (DescribedBodies given = parse_bodies(settings.bodies); given.has_elements) {
    base_values_ = std::move(given.values);
    varies_elements_ = true;
  }
}

void Generator::add_variations(std::string_view text, std::string_view option) {
  for (std::string_view const piece : pieces_of(text, ',')) {
    auto const [name, numbers] = Assignment(piece, option);
    std::size_t const digits = name.find_last_not_of("0123456789") + 1;
    BodyQuantity const quantity = body_quantity(name.substr(0, digits), option);
    auto const body = io::parse_integer(name.substr(digits));
    std::uint64_t const first = io::is_element(quantity) ? 1 : 0;
    if (!body || *body < first || *body >= base_values_.size()) {
      io::refuse("{}: {} must end in the number of a body, from {} to {}", option,
                 io::in_quotes(name), first, base_values_.size() - 1);
    }
    Variation variation{fmt::format("{}{}", symbol(quantity), *body),
                        static_cast<std::size_t>(quantity), *body, numbers};
    if (std::ranges::count(variations_, variation.name, &Variation::name) > 0) {
      io::refuse("{} varies {} a second time; keep one", option, variation.name);
    }
    if (option == "--grid") {
      double const count = numbers.size() == 3 ? numbers[2] : 0;
      if (count < 1 || count != std::floor(count)) {
        io::refuse("--grid needs a first value, a last and a count, as in a2=1.2:2:100, not {}",
                   io::in_quotes(piece));
      }
      if (count * static_cast<double>(size_) > max_systems)
        io::refuse("--grid makes over 2^32 systems");
      variation.stride = std::exchange(size_, size_ * static_cast<std::uint64_t>(count));
    } else if (numbers.size() > 2) {
      io::refuse(
          "--scatter needs a standard deviation or a range, as in a1=0.01,peri1=0:360, not {}",
          io::in_quotes(piece));
    }
    varies_elements_ = varies_elements_ || io::is_element(quantity);
    varies_coordinates_ = varies_coordinates_ || io::is_coordinate(quantity);
    variations_.push_back(std::move(variation));
  }
}

std::vector<Generator::Values> Generator::values_of(std::uint64_t system) const {
  std::vector<Values> values = base_values_;
  models::RandomStream random(seed_, system);
  for (auto const& [name, quantity, body, numbers, stride] : variations_) {
    double& value = values[body][quantity];
    if (stride > 0) {
      auto const place =
          static_cast<double>(system / stride % static_cast<std::uint64_t>(numbers[2]));
      value = std::lerp(numbers[0], numbers[1], place / std::max(numbers[2] - 1, 1.0));
    } else if (numbers.size() == 2) {
      value = std::lerp(numbers[0], numbers[1], random.uniform());
    } else {
      value += numbers[0] * random.normal();
    }
  }
  return values;
}

Systems Generator::make(Share const& share) const {
  if (share.count >= std::uint64_t{1} << 30) {
    io::refuse("--grid and --clones make 2^30 or more systems for one rank; use more ranks");
  }
  Systems systems{.bodies = base_.bodies};
  io::reserve_rows(share.count * base_.bodies, systems.positions, systems.velocities,
                   systems.masses, systems.radii);
  systems.times.assign(share.count, base_.times.front());
  systems.statuses.assign(share.count, SystemStatus::active);
  for (std::uint64_t system = share.first; system < share.first + share.count; ++system) {
    systems.ids.push_back(system);
    try {
      append_system(values_of(system), varies_elements_, convention_, systems);
    } catch (InputError const& error) {
      io::refuse("generated system {}: {}", system, error.what());
    }
  }
  return systems;
}

std::vector<std::string> Generator::varied_names() const {
  std::vector<std::string> names(variations_.size());
  std::ranges::transform(variations_, names.begin(), &Variation::name);
  return names;
}

std::vector<double> Generator::varied_values(std::uint64_t system) const {
  std::vector<Values> const values = values_of(system);
  std::vector<double> varied(variations_.size());
  std::ranges::transform(variations_, varied.begin(),
                         [&](Variation const& v) { return values[v.body][v.quantity]; });
  return varied;
}

}  // namespace infall::setup
