#include "distributed/subsystem/subsystem.hpp"

#include "core/region.hpp"
#include "distributed/calibration.hpp"
#include "distributed/empty_scene.hpp"

namespace infall {
namespace {

struct Copies {
  Quad<double>* position_mass;
  double* softenings;  ///< Null if all are equal.
  Label* labels;
  Quad<double>* fields;  ///< With the potential reversed.
};

void gather(Exec const& exec, Subsystem::Whole const& whole, int const* rows, int count,
            Copies const& copies) {
  for_each_index(
      "infall::subsystem::gather", exec, count, KOKKOS_LAMBDA(int k) {
        int const row = rows[k];
        Quad<double> const field = whole.field[row];
        copies.position_mass[k] = whole.bodies.position_mass[row];
        if (copies.softenings != nullptr) copies.softenings[k] = whole.bodies.softening(row);
        copies.labels[k] = whole.labels[row];
        copies.fields[k] = join(xyz(field), -field.w);
      });
}

std::optional<Totals> sum_over(Exec const& exec, ReducePlan<Totals>& plan, Bodies const& bodies,
                               Span rows) {
  if (rows.count == 0) return {};
  return plan.reduce(
      "infall::subsystem::totals", exec, rows.count, KOKKOS_LAMBDA(int k) {
        double const softening = bodies.softening(rows.first + k);
        return Totals{bodies.position_mass[rows.first + k].w, softening, softening, false};
      });
}

SolverOptions without_box(SolverOptions options) {
  options.box.reset();
  return options;
}

}  // namespace

Subsystem::Subsystem(Exec const& exec, Communicator const& ranks, SolverOptions const& options)
    : exec_(exec),
      scene_(empty_scene(exec, ranks, {})),
      sharing_(exec, ranks),
      deal_(exec, ranks),
      gravity_(exec, without_box(options), scene_,
               [this](int row) { return describe(fetch(exec_, labels() + row)); }) {
  if (auto const& box = options.box) {
    ghosts_.emplace(exec, ranks, Triple<double>{(*box)[0], (*box)[1], (*box)[2]});
  }
}

void Subsystem::take(Whole const& whole, int const* rows, int count, double reach,
                     std::span<double const> work) {
  Region const region("infall::subsystem::take");
  bool const softenings_differ = whole.bodies.softenings_differ();
  std::vector<AnyColumn*> columns{&position_mass_, &labels_, &estimates_};
  if (softenings_differ) columns.push_back(&softenings_);
  for (AnyColumn* const column : columns) column->reserve(exec_, count);
  gather(exec_, whole, rows, count,
         {position_mass(), softenings_differ ? softenings_.data() : nullptr, labels_.data(),
          estimates_.data()});
  deal_.plan(count, work);
  for (AnyColumn* const column : columns) deal_.deal(*column);

  int const members = this->count();
  int copies = 0;
  if (ghosts_) {
    ghosts_->find(position_mass(), members, reach);
    for (AnyColumn* const column : columns) ghosts_->append_to(*column);
    copies = ghosts_->count();
  }

  Bodies& bodies = scene_.bodies = whole.bodies;
  bodies.count = members + copies;
  bodies.position_mass = QuadArray(position_mass());
  bodies.softenings = softenings_differ ? softenings_.data() : nullptr;
  Totals const totals = totals_of({0, members});
  mass_ = totals.mass;
  bodies.total_mass = mass_ + (ghosts_ ? totals_of({members, copies}).mass : 0);
  bodies.least_softening = totals.least_softening;
  bodies.most_softening = totals.most_softening;
  if (!bodies.softenings_differ()) bodies.softenings = nullptr;
  scene_.total_count = scene_.ranks.sum<std::uint64_t>(bodies.count);
}

Totals Subsystem::totals_of(Span rows) {
  return scene_.ranks.combine(sum_over(exec_, totals_, scene_.bodies, rows)).value_or(Totals{});
}

void Subsystem::calibrate(std::span<std::uint64_t const> words) {
  gravity_.start_afresh(words.empty() ? GravityTuning{} : decode(words).gravity,
                        Field(QuadArray(estimates_.data()), Units{}));
}

std::vector<std::uint64_t> Subsystem::calibration() const {
  Calibration calibration;
  calibration.gravity = gravity_.tuning();
  return encode(calibration);
}

Evaluation Subsystem::evaluate(bool review) {
  auto const turn = sharing_.take_turn();
  if (ghosts_) ghosts_->follow(position_mass());
  return gravity_.evaluate(review);
}

Evaluation Subsystem::evaluate_active(ParticleFlags const& is_active) {
  auto const turn = sharing_.take_turn();
  if (ghosts_) ghosts_->follow(position_mass());
  return gravity_.evaluate_active(is_active);
}

}  // namespace infall
