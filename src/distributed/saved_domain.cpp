// How a Domain is saved and restored.

#include "distributed/calibration.hpp"
#include "distributed/domain_state.hpp"
#include "distributed/periodic_box.hpp"

namespace infall {

SavedDomain Domain::save() const {
  State const& state = *state_;
  Exec const& exec = state.exec;
  Bodies const& input = state.particles.bodies();
  std::size_t const count = input.count;
  SavedDomain saved;
  saved.position_mass.resize(count);
  copy_to_host(exec, saved.position_mass.data(), position_mass().data(),
               count * sizeof(Quad<double>));

  saved.field.resize(count);
  Field const last = field();
  auto const keep_field = [&](std::size_t row, auto const& stored) {
    auto const [x, y, z, potential] = last.in_user_units(as<double>(stored));
    saved.field[row] = {x, y, z, potential};
  };
  if (last.values.narrow != nullptr) download_each(exec, last.values.narrow, count, keep_field);
  if (last.values.wide != nullptr) download_each(exec, last.values.wide, count, keep_field);

  saved.softenings.assign(count, input.most_softening);
  if (input.softenings != nullptr)
    copy_to_host(exec, saved.softenings.data(), input.softenings, count * sizeof(double));
  download_each(exec, labels().data(), count, [&](std::size_t /*row*/, Label const& label) {
    saved.rows.push_back(label.row);
    saved.ids.push_back(label.id);
  });
  saved.calibration =
      encode({state.gravity.tuning(), state.homes.total_rows(), input.total_mass,
              state.scene.box.value_or(Box<double>{}).low,
              state.scene.frame.value_or(Box<double>{}), state.decomposition.ranges()});
  return saved;
}

Domain::Domain(Exec const& exec, Communicator const& ranks, SolverOptions const& options,
               SavedDomain const& saved) {
  Calibration const calibration = decode(saved.calibration);
  std::size_t const count = saved.rows.size();
  ranks.together([&] {
    if (std::ranges::any_of(saved.rows,
                            [&](std::uint64_t row) { return row >= calibration.input_rows; })) {
      throw InputError("the solver's saved state is damaged: it has a row that the input had not");
    }
  });
  state_ = std::make_unique<State>(
      exec, ranks, options, share_of(calibration.input_rows, ranks.rank(), ranks.size()).count,
      box_from(options, calibration.box_corner));
  State& state = *state_;

  Particles share{{}, {}, {}, saved.softenings};
  for (auto const& [x, y, z, mass] : saved.position_mass) {
    share.positions.push_back({x, y, z});
    share.masses.push_back(mass);
  }
  state.take(share, {}, true);
  Bodies const& input = state.particles.bodies();
  state.particles.set_totals(calibration.total_mass, input.least_softening, input.most_softening);
  upload_each(exec, state.labels.data(), count,
              [&](std::size_t k) { return Label{saved.rows[k], saved.ids[k]}; });
  state.is_in_input_order = false;
  if (ranks.size() > 1 && std::ssize(calibration.ranges.splitters) + 1 == ranks.size()) {
    state.decomposition.adopt(calibration.ranges);
    state.scene.frame = calibration.tree_frame;
    state.is_distributed = true;
  }
  state.refresh();

  Buffer<Quad<double>> last("infall::domain::saved_field");
  upload_each(exec, last.reserve(count), count, [&](std::size_t k) {
    auto const [x, y, z, potential] = saved.field[k];
    return Quad<double>{x, y, z, -potential};
  });
  state.gravity.restore(calibration.gravity, last.data());
  fence(exec);
}

}  // namespace infall
