// How a Domain gives its results to the caller.

#include "distributed/domain_state.hpp"
#include "distributed/periodic_box.hpp"

namespace infall {
namespace {

/// `bring(values, item_bytes, make_room)` gets the stored field to the host.
template <class Bring>
std::vector<Force> to_forces(Field const& field, double g, Bring const& bring) {
  auto const convert = [&]<class Real>(Quad<Real> const* values) {
    std::vector<Quad<Real>> stored;
    bring(values, sizeof(Quad<Real>), [&](std::size_t count) {
      stored.resize(count);
      return stored.data();
    });
    std::vector<Force> forces(stored.size());
    for (std::size_t row = 0; row < forces.size(); ++row) {
      auto const [x, y, z, potential] = field.in_user_units(as<double>(stored[row]));
      forces[row] = {{g * x, g * y, g * z}, g * potential};
    }
    return forces;
  };
  return field.values.narrow != nullptr ? convert(field.values.narrow) : convert(field.values.wide);
}

}  // namespace

std::vector<Force> Domain::forces(double g) {
  return to_forces(field(), g, [&](auto const&... arguments) { bring_home(arguments...); });
}

void Domain::write_forces(ForceArrays const& arrays, double g) {
  state_->outlet.write(field(), g, bodies().count, labels().data(), state_->homes, arrays);
}

void Domain::State::place_points(DeviceParticles& targets, Homes const& givers,
                                 Column<Label>& rows) {
  int const count = targets.bodies().count;
  if (scene.box) wrap_into(exec, *scene.box, 0, targets.position_mass(), count);
  // Points go to the owner of their place, who has the sources near them.
  if (scene.ranks.size() > 1) {
    Exchange unreported;
    if (!is_distributed) distribute(unreported);
    rows.reserve(exec, count);
    number_rows(exec, rows.data(), count, givers.first_row());
    std::vector<AnyColumn*> columns = targets.columns();
    columns.push_back(&rows);
    targets.set_count(migration.move(decomposition.find_leavers(targets.bodies()), columns, count));
  }
}

Field Domain::State::field_at(DeviceParticles& targets, Homes const& givers, Column<Label>& rows,
                              FieldStore& fields) {
  place_points(targets, givers, rows);
  gravity.field_at(targets.bodies(), fields);
  return fields.field().value_or(Field{});
}

void Domain::write_forces_at(ArrayParticles const& points, ForceArrays const& arrays, double g) {
  State& state = *state_;
  DeviceParticles targets;
  targets.take(state.exec, points);
  Homes const homes(state.scene.ranks, points.count);
  Column<Label> labels("infall::domain::labels");
  FieldStore fields;
  Field const found = state.field_at(targets, homes, labels, fields);
  state.outlet.write(found, g, targets.bodies().count, labels.data(), homes, arrays);
}

std::vector<Force> Domain::forces_at(std::span<Vector3 const> points, double g) {
  State& state = *state_;
  Exec const& exec = state.exec;
  Communicator const& ranks = state.scene.ranks;
  DeviceParticles targets;
  ranks.together([&] { targets.upload(exec, points); });
  Homes const homes(ranks, points.size());
  Column<Label> labels("infall::domain::labels");
  FieldStore fields;
  Field const found = state.field_at(targets, homes, labels, fields);
  int const count = targets.bodies().count;
  return to_forces(
      found, g, [&](void const* values, std::size_t item_bytes, Homes::MakeRoom const& make_room) {
        if (ranks.size() == 1)
          return copy_to_host(exec, make_room(count), values, count * item_bytes);
        homes.deliver(exec, labels.data(), count, values, item_bytes, make_room);
      });
}

}  // namespace infall
