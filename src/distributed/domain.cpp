#include "core/region.hpp"
#include "core/stopwatch.hpp"
#include "distributed/decomposition/permute.hpp"
#include "distributed/domain_state.hpp"
#include "distributed/empty_scene.hpp"
#include "distributed/periodic_box.hpp"

namespace infall {
namespace {

/// The ranks are balanced anew when the busiest has this many times the mean work.
constexpr double most_imbalance = 1.03;
/// Wrapping stretches a refitted bucket across the box, but the far images' polynomial holds only a
/// little beyond it. So between builds, a particle may stray this share of the side.
constexpr double wrap_slack = 0.01;

void limit_each(Exec const& exec, Bodies const& bodies, double const* longest, double factor,
                double* limited) {
  for_each_index(
      "infall::domain::limit_softening", exec, bodies.count,
      KOKKOS_LAMBDA(int i) { limited[i] = min(bodies.softening(i), longest[i] * factor); });
}

std::optional<LimitedLengths> survey_limits(Exec const& exec, ReducePlan<LimitedLengths>& plan,
                                            Bodies const& bodies, double const* longest,
                                            double factor) {
  if (bodies.count == 0) return {};
  return plan.reduce(
      "infall::domain::survey_limits", exec, bodies.count, KOKKOS_LAMBDA(int i) {
        double const length = min(bodies.softening(i), longest[i] * factor);
        return LimitedLengths{length, length, length < bodies.softening(i)};
      });
}

std::optional<Totals> sum_totals(Exec const& exec, ReducePlan<Totals>& plan, Bodies const& bodies) {
  if (bodies.count == 0) return {};
  return plan.reduce(
      "infall::domain::totals", exec, bodies.count, KOKKOS_LAMBDA(int i) {
        return Totals{bodies.position_mass[i].w, bodies.softening(i), bodies.softening(i), false};
      });
}

double largest_over_mean(std::vector<double> const& values) {
  double const sum = std::accumulate(values.begin(), values.end(), 0.0);
  return sum > 0 ? std::ranges::max(values) * static_cast<double>(values.size()) / sum : 1;
}

}  // namespace

Domain::State::State(Exec const& space, Communicator const& ranks, SolverOptions settings,
                     std::uint64_t home_rows, std::optional<Box<double>> const& box)
    : exec(space),
      options(std::move(settings)),
      scene(empty_scene(exec, ranks, box)),
      sharing(exec, ranks),
      homes(ranks, home_rows),
      decomposition(exec, ranks, options.curve),
      migration(exec, ranks),
      gravity(exec, options, scene, [this](int row) { return name_of(row); }) {}

void Domain::State::take(Particles const& share, SolverOptions const& given, bool will_move) {
  particles.upload(exec, share, given, will_move, scene.ranks, scene.box);
  add_own_columns(share.size(), will_move);
}

void Domain::State::add_own_columns(std::size_t count, bool will_move) {
  scene.total_count = scene.ranks.sum<std::uint64_t>(count);
  if (will_move || scene.ranks.size() > 1) {
    labels.reserve(exec, count);
    attached.push_back(&labels);
  }
  if (scene.ranks.size() > 1) {
    work.reserve(exec, count);
    clear(exec, work.data(), count);
    attached.push_back(&work);
  }
}

void Domain::State::refresh() {
  Bodies& bodies = scene.bodies = particles.bodies();
  if (softening_limit) {
    bodies.least_softening = softening_limit->lengths.least;
    bodies.most_softening = softening_limit->lengths.most;
    bodies.softenings = nullptr;
    if (bodies.softenings_differ()) {
      limit_each(exec, particles.bodies(), softening_limit->longest->data(),
                 softening_limit->factor, limited_softenings.reserve(bodies.count + 1));
      bodies.softenings = limited_softenings.data();
    }
  }
  check_softening_fits(options, bodies.most_softening);
  scene.work = work.data();
}

std::vector<AnyColumn*> Domain::State::columns() {
  std::vector<AnyColumn*> all = particles.columns();
  all.insert(all.end(), attached.begin(), attached.end());
  if (AnyColumn* const field = gravity.field_column()) all.push_back(field);
  return all;
}

void Domain::State::move(Leavers const& leavers) {
  particles.set_count(migration.move(leavers, columns(), scene.bodies.count));
  is_in_input_order = false;
  refresh();
}

void Domain::State::distribute(Exchange& report) {
  if (scene.ranks.size() == 1) return;
  Region const region("infall::domain::migrate");
  Stopwatch watch(exec);
  if (decomposition.ranges().splitters.empty())
    decomposition.balance(scene.bodies, work.data(), scene.box);
  scene.frame = decomposition.ranges().frame;
  Leavers const leavers = decomposition.find_leavers(scene.bodies);
  move(leavers);
  is_distributed = true;
  report.migrated = leavers.rows.size();
  report.migration_seconds = watch.lap();
}

void Domain::State::rebalance(Exchange& report) {
  if (scene.ranks.size() == 1) return;
  // Methods that count no work have the same for every particle.
  report.work_imbalance =
      largest_over_mean(scene.ranks.gather(gravity.take_work() + scene.bodies.count));
  if (report.work_imbalance > most_imbalance) {
    gravity.note_particle_work();
    decomposition.balance(scene.bodies, work.data(), scene.box);
  }
  clear(exec, work.data(), scene.bodies.count);
}

void Domain::State::merge_reports(Evaluation& report, double seconds) const {
  report.seconds = seconds;
  report.device_bytes = device_bytes_held();
  std::vector<double> busy;
  Exchange& exchange = report.exchange;
  for (Evaluation const& other : scene.ranks.gather(report)) {
    busy.push_back(other.tree_seconds + other.upward_seconds + other.far_seconds +
                   other.near_seconds);
    auto const raise = [](auto& own, auto const& from, auto... member) {
      ((own.*member = std::max(own.*member, from.*member)), ...);
    };
    raise(report, other, &Evaluation::seconds, &Evaluation::tree_seconds,
          &Evaluation::upward_seconds, &Evaluation::far_seconds, &Evaluation::near_seconds,
          &Evaluation::device_bytes);
    raise(exchange, other.exchange, &Exchange::migration_seconds, &Exchange::halo_seconds,
          &Exchange::migrated, &Exchange::halo_bytes, &Exchange::top_bytes, &Exchange::partners);
  }
  exchange.time_imbalance = largest_over_mean(busy);
}

std::string Domain::State::name_of(int row) const {
  Label label{static_cast<std::uint64_t>(row), ids.empty() ? row : ids[row]};
  if (labels.data() != nullptr) label = fetch(exec, labels.data() + row);
  return describe(label);
}

Domain::Domain(Exec const& exec, Communicator const& ranks, SolverOptions const& options,
               Particles const& share, bool will_move)
    : state_(std::make_unique<State>(exec, ranks, options, share.size(),
                                     place_box(ranks, options, share))) {
  State& state = *state_;
  state.take(share, options, will_move);
  state.refresh();
  if (state.labels.data() == nullptr) {
    state.ids = share.ids;
    return;
  }
  upload_each(exec, state.labels.data(), share.size(), [&](std::size_t k) {
    std::uint64_t const row = state.homes.first_row() + k;
    return Label{row, share.ids.empty() ? row : share.ids[k]};
  });
}

Domain::~Domain() = default;

Bodies const& Domain::bodies() const { return state_->scene.bodies; }
Bodies const& Domain::given_bodies() const { return state_->particles.bodies(); }
DeviceView<Quad<double>> Domain::position_mass() const {
  return DeviceView<Quad<double>>(state_->particles.position_mass(), bodies().count);
}
DeviceView<Label const> Domain::labels() const {
  Label const* const labels = state_->labels.data();
  return DeviceView<Label const>(labels, labels != nullptr ? bodies().count : 0);
}
std::uint64_t Domain::total_count() const { return state_->scene.total_count; }
Field Domain::field() const { return state_->gravity.field(); }

int const* Domain::tree_order() { return state_->gravity.tree_order(); }

void Domain::attach(AnyColumn& column) {
  column.reserve(state_->exec, bodies().count);
  state_->attached.push_back(&column);
}

Evaluation Domain::evaluate(bool review, Tides tides) {
  State& state = *state_;
  Stopwatch watch(state.exec);
  auto const turn = state.sharing.take_turn();
  if (state.scene.box && !state.particles.is_narrow()) {
    wrap_into(state.exec, *state.scene.box, 0, position_mass().data(), bodies().count);
  }
  Exchange moves;
  state.distribute(moves);
  review = std::exchange(state.is_review_due, false) || review;
  Evaluation report =
      tides == Tides::with ? evaluate_with_tides(review) : state.gravity.evaluate(review);
  report.exchange.migrated = moves.migrated;
  report.exchange.migration_seconds = moves.migration_seconds;
  state.rebalance(report.exchange);
  state.merge_reports(report, watch.lap());
  return report;
}

void Domain::sort_along_tree() {
  KOKKOS_EXPECTS(!state_->particles.is_narrow())
  Region const region("infall::domain::sort");
  State& state = *state_;
  auto const turn = state.sharing.take_turn();
  state.gravity.adopt_tree_order([&](int const* rows) {
    permute(state.exec, state.columns(), rows, bodies().count);
    state.is_in_input_order = false;
    state.refresh();
  });
}

Evaluation Domain::evaluate_active(ParticleFlags const& is_active) {
  Stopwatch watch(state_->exec);
  auto const turn = state_->sharing.take_turn();
  if (auto const& box = state_->scene.box)
    wrap_into(state_->exec, *box, wrap_slack, position_mass().data(), bodies().count);
  Evaluation report = state_->gravity.evaluate_active(is_active);
  state_->merge_reports(report, watch.lap());
  return report;
}

void Domain::dynamical_rates(ParticleFlags const& is_active, DeviceView<double> const& rates) {
  state_->gravity.dynamical_rates(is_active, rates);
}

bool Domain::limit_softening(Column<double> const& longest, double factor) {
  State& state = *state_;
  std::optional<LimitedLengths> const lengths = state.scene.ranks.combine(
      survey_limits(state.exec, state.surveying_limits, given_bodies(), longest.data(), factor));
  bool const was_any_cut = std::exchange(state.softening_limit, std::nullopt).has_value();
  if (lengths && lengths->is_any_cut) state.softening_limit = {&longest, factor, *lengths};
  state.refresh();
  return was_any_cut || state.softening_limit;
}

void Domain::set_softening(double length) {
  state_->particles.set_totals(bodies().total_mass, length, length);
  state_->refresh();
}

void Domain::rebuild_tree() { state_->gravity.rebuild_tree(); }

void Domain::remove(ParticleFlags const& is_removed) {
  KOKKOS_EXPECTS(is_removed.extent_int(0) == bodies().count)
  State& state = *state_;
  Communicator const& ranks = state.scene.ranks;
  Leavers leavers;
  leavers.rows.resize(state.removed.compact(state.exec, is_removed.data(), bodies().count));
  copy_to_host(state.exec, leavers.rows.data(), state.removed.indices(),
               leavers.rows.size() * sizeof(int));
  state.move(leavers);
  state.scene.total_count = ranks.sum<std::uint64_t>(bodies().count);
  Totals const left = ranks.combine(sum_totals(state.exec, state.totals, state.particles.bodies()))
                          .value_or(Totals{});
  state.is_review_due = state.is_review_due || left.mass < 0.99 * bodies().total_mass;
  state.particles.set_totals(left.mass, left.least_softening, left.most_softening);
  state.refresh();
}

double Domain::potential_energy() { return state_->gravity.potential_energy(); }

ErrorPercentiles Domain::check(std::size_t samples) { return state_->gravity.check(samples); }

ErrorPercentiles Domain::check_at(Bodies const& points, std::size_t samples,
                                  std::function<Quad<double>(int)> const& field) {
  return state_->gravity.check_at(points, samples, field);
}

void Domain::bring_home(void const* values, std::size_t item_bytes,
                        Homes::MakeRoom const& make_room) {
  State const& state = *state_;
  int const count = bodies().count;
  if (state.is_in_input_order)
    return copy_to_host(state.exec, make_room(count), values, count * item_bytes);
  if (state.scene.ranks.size() == 1 && total_count() == state.homes.total_rows())
    return download_by_row(state.exec, labels().data(), count, values, item_bytes,
                           make_room(count));
  state.homes.deliver(state.exec, labels().data(), count, values, item_bytes, make_room);
}

}  // namespace infall
