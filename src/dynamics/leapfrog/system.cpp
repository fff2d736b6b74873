#include "dynamics/leapfrog/system.hpp"

#include "core/parallel.hpp"
#include "core/runtime.hpp"

namespace infall {
namespace {

/// The solver audits itself and the particles are sorted once in this many sub-steps, or as soon
/// after as all are active.
constexpr std::uint64_t substeps_per_review = 64;

void write_forces(Exec const& exec, ParticleArrays const& arrays, Quad<double>* forces) {
  for_each_index(
      "infall::dynamics::forces", exec, arrays.count, KOKKOS_LAMBDA(int i) {
        TotalForce const force = arrays.force_on(i);
        forces[i] = join(force.acceleration(), force.own.w + force.external.potential);
      });
}

/// `from` is the expansion factor from which all keep their physical length, or 0.
void find_longest_softenings(Exec const& exec, Bodies const& bodies, std::uint8_t const* types,
                             double const* by_type, double from, double* longest) {
  for_each_index(
      "infall::dynamics::longest_softenings", exec, bodies.count, KOKKOS_LAMBDA(int i) {
        longest[i] =
            from > 0 ? min(by_type[types[i]], from * bodies.softening(i)) : by_type[types[i]];
      });
}

/// The same device memory, as the host's type of the same layout.
template <class Host, class Device>
DeviceView<Host const> as_host_type(Device const* values, int count) {
  static_assert(sizeof(Host) == sizeof(Device));
  return DeviceView<Host const>(reinterpret_cast<Host const*>(values), count);
}

}  // namespace

System::System(Communicator const& ranks, SimulationOptions const& options, Particles const& share,
               double a)
    : SteppedSystem(start_runtime(ranks), ranks),
      options_(&options),
      domain_(exec(), ranks, options.gravity, share, true),
      shows_ids_(!share.ids.empty() || options.escape_radius || ranks.size() > 1),
      shows_types_(ranks.any(!share.types.empty())) {
  set_up(options, share.columns);
  upload_each(exec(), velocities_.data(), share.size(), [&](std::size_t row) {
    auto const [x, y, z] = share.velocities.empty() ? Vector3{} : share.velocities[row];
    return Triple<double>{x, y, z} * a;
  });
  upload_each(exec(), types_.data(), share.size(),
              [&](std::size_t row) { return static_cast<std::uint8_t>(share.type(row)); });
  set_up_softening_limits(options);
}

System::System(Communicator const& ranks, SimulationOptions const& options,
               SavedSimulation const& saved)
    : SteppedSystem(start_runtime(ranks), ranks),
      options_(&options),
      domain_(exec(), ranks, options.gravity, saved.domain) {
  set_up(options, saved.columns);
  copy_to_device(exec(), velocities_.data(), saved.velocities.data(),
                 saved.velocities.size() * sizeof(Vector3));
  copy_to_device(exec(), types_.data(), saved.types.data(), saved.types.size());
  set_up_softening_limits(options);
}

void System::set_up_softening_limits(SimulationOptions const& options) {
  if (!options.physical_softening_from && options.max_physical_softening.empty()) return;
  std::vector<double> by_type(256, HUGE_VAL);
  for (auto const& [type, length] : options.max_physical_softening) by_type.at(type) = length;
  Buffer<double> table("infall::dynamics::longest_softenings");
  domain_.attach(longest_softenings_);
  find_longest_softenings(exec(), domain_.given_bodies(), types_.data(),
                          table.upload(exec(), by_type),
                          options.physical_softening_from.value_or(0), longest_softenings_.data());
  fence(exec());
}

bool System::limit_softening(double a) {
  if (!options_->physical_softening_from && options_->max_physical_softening.empty()) return false;
  return domain_.limit_softening(longest_softenings_, 1 / a);
}

void System::set_up(SimulationOptions const& options, decltype(Particles::columns) const& named) {
  domain_.attach(velocities_);
  domain_.attach(types_);
  for (auto const& [name, values] : named) {
    named_.emplace_back().name = name;
    Column<double>& column = named_.back().column;
    domain_.attach(column);
    copy_to_device(exec(), column.data(), values.data(), values.size() * sizeof(double));
  }
  if (options.stepping != Stepping::fixed) {
    domain_.attach(rungs_);
    // They follow their particles from the first evaluation, which comes before they are chosen.
    upload_each(exec(), rungs_.data(), domain_.bodies().count,
                [](std::size_t) { return std::uint8_t{0}; });
  }

  constants_.g = options.gravity.gravitational_constant;
  std::vector<ExternalSource> const sources = external_sources(options);
  constants_.sources = sources_.upload(exec(), sources);
  constants_.source_count = static_cast<int>(sources.size());
  if (auto const& cosmology = options.cosmology; cosmology && !options.gravity.box) {
    constants_.repulsion = 0.5 * cosmology->omega_matter * std::pow(cosmology->hubble_constant, 2);
  }
}

ParticleArrays System::arrays() const {
  ParticleArrays arrays = constants_;
  arrays.count = domain_.bodies().count;
  arrays.position_mass = domain_.position_mass().data();
  arrays.velocity = velocities_.data();
  arrays.rung = rungs_.data();
  arrays.field = domain_.field();
  given().lend_to(arrays);
  return arrays;
}

double* System::column(std::string_view name) const {
  for (NamedColumn const& named : named_) {
    if (named.name == name) return named.column.data();
  }
  return nullptr;
}

void System::ask_for_review_if_due(History& history) {
  if (history.substeps - history.last_review < substeps_per_review) return;
  history.last_review = history.substeps;
  ask_for_review();
}

Evaluation System::evaluate(ParticleFlags const& is_active) {
  if (is_set(is_active)) return domain_.evaluate_active(is_active);
  bool const review = std::exchange(is_review_due_, false);
  Evaluation const report = domain_.evaluate(review);
  if (review) domain_.sort_along_tree();
  return report;
}

Particles System::particles(double a) {
  Particles share;
  {
    auto const bodies = domain_.in_input_order(domain_.position_mass());
    share.positions.reserve(bodies.size());
    share.masses.reserve(bodies.size());
    for (Quad<double> const& body : bodies) {
      share.positions.push_back({body.x, body.y, body.z});
      share.masses.push_back(body.w);
    }
  }
  share.velocities =
      domain_.in_input_order(as_host_type<Vector3>(velocities_.data(), domain_.bodies().count));
  if (a != 1) {
    for (Vector3& v : share.velocities) v = {v[0] / a, v[1] / a, v[2] / a};
  }

  Bodies const& bodies = domain_.given_bodies();
  if (bodies.softenings_differ()) {
    share.softenings =
        domain_.in_input_order(DeviceView<double const>(bodies.softenings, bodies.count));
  } else if (bodies.most_softening > 0) {
    share.softenings.assign(share.size(), bodies.most_softening);
  }

  if (shows_ids_) {
    share.ids.reserve(share.size());
    for (Label const& label : domain_.in_input_order(domain_.labels())) {
      share.ids.push_back(label.id);
    }
  }
  if (shows_types_) share.types = domain_.in_input_order(types_);
  for (auto const& [name, column] : named_) share.columns[name] = domain_.in_input_order(column);
  return share;
}

std::vector<Force> System::forces() {
  ParticleArrays const now = arrays();
  if (!now.has_external()) return domain_.forces(now.g);
  Buffer<Quad<double>> forces("infall::dynamics::forces");
  write_forces(exec(), now, forces.reserve(now.count));
  return domain_.in_input_order(as_host_type<Force>(forces.data(), now.count));
}

SavedSimulation System::save(History const& history) const {
  std::size_t const count = domain_.bodies().count;
  SavedSimulation saved{history, domain_.save(), std::vector<Vector3>(count),
                        std::vector<std::uint8_t>(count)};
  copy_to_host(exec(), saved.velocities.data(), velocities_.data(), count * sizeof(Vector3));
  copy_to_host(exec(), saved.types.data(), types_.data(), count);
  for (auto const& [name, column] : named_) {
    std::vector<double>& values = saved.columns[name] = std::vector<double>(count);
    copy_to_host(exec(), values.data(), column.data(), count * sizeof(double));
  }
  return saved;
}

}  // namespace infall
