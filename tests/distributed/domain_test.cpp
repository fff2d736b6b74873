#include "distributed/domain.hpp"

#include <cstring>

#include "core/runtime.hpp"
#include "distributed/ranks.hpp"
#include "solver/ewald_reference.hpp"
#include "solver/sets.hpp"
#include "support/catch.hpp"

namespace infall::test {
namespace {

std::vector<Label> labels_of(Exec const& exec, Domain const& domain) {
  std::vector<Label> labels(domain.bodies().count);
  copy_to_host(exec, labels.data(), domain.labels().data(), labels.size() * sizeof(Label));
  return labels;
}

/// Shears the particles, on the host and on the device alike.
void shear(Exec const& exec, Domain& domain, Particles& all) {
  for (Vector3& position : all.positions) position[0] += 0.01 * std::sin(40 * position[1]);
  std::vector<Label> const labels = labels_of(exec, domain);
  std::vector<Quad<double>> bodies(labels.size());
  copy_to_host(exec, bodies.data(), domain.position_mass().data(),
               bodies.size() * sizeof(Quad<double>));
  upload_each(exec, domain.position_mass().data(), labels.size(), [&](std::size_t k) {
    // The domain may have wrapped it.
    bodies[k].x += 0.01 * std::sin(40 * all.positions[labels[k].row][1]);
    return bodies[k];
  });
}

struct Flags {
  Buffer<std::uint8_t> buffer{"infall::test::flags"};

  ParticleFlags every(Exec const& exec, Domain const& domain, std::uint64_t stride) {
    std::vector<Label> const labels = labels_of(exec, domain);
    upload_each(exec, buffer.reserve(labels.size() + 1), labels.size(), [&](std::size_t k) {
      return static_cast<std::uint8_t>(labels[k].row % stride == 0);
    });
    return ParticleFlags(buffer.data(), labels.size());
  }
};

TEST_CASE("A partial evaluation is accurate for the active particles, and costs less") {
  Exec const exec = start_runtime(ranks());
  // These take the direct sum, a refit and a new tree.
  std::size_t const stride = GENERATE(400, 40, 5);
  SolverOptions options{.softening = 0.003};
  if (GENERATE(false, true)) options.box = {1, 1, 1};
  CAPTURE(stride, options.box.has_value());
  Particles all = make_set("clustered", options.box ? 4000 : 20000);
  Domain domain(exec, ranks(), options, own_share(all), true);
  Evaluation const whole = domain.evaluate(false);
  shear(exec, domain, all);
  Flags flags;
  std::size_t const spacing = stride * (options.box ? 1 : 2);
  Evaluation const part = domain.evaluate_active(flags.every(exec, domain, spacing));
  if (stride == 40 && !options.box) CHECK(part.pair_interactions < whole.pair_interactions / 2);

  std::vector<Force> const forces = ranks().concatenate(domain.forces(1));
  if (ranks().rank() != 0) return;
  std::size_t const samples = std::min<std::size_t>(all.size() / spacing, 50);
  Errors const errors = options.box ? periodic_errors_of(forces, all, options, samples)
                                    : errors_of(forces, all, options, samples);
  CHECK(errors.max < 3e-3);
}

TEST_CASE("A restored domain goes on with the same bits") {
  Exec const exec = start_runtime(ranks());
  SolverOptions options{.method = Method::fmm, .softening = 0.003};
  if (GENERATE(false, true)) options.box = {1, 1, 1};
  Particles const start = make_set("clustered", 6000);
  Domain first(exec, ranks(), options, own_share(start), true);
  first.evaluate(false);
  Domain second(exec, ranks(), options, first.save());

  auto const go_on = [&](Domain& domain) {
    Particles all = start;
    Flags flags;
    for (int step = 0; step < 3; ++step) {
      shear(exec, domain, all);
      domain.evaluate_active(flags.every(exec, domain, 20));
      domain.evaluate(step == 1);
    }
    return ranks().concatenate(domain.forces(1));
  };
  std::vector<Force> const expected = go_on(first);
  CHECK(std::memcmp(go_on(second).data(), expected.data(), expected.size() * sizeof(Force)) == 0);
}

TEST_CASE("Columns follow their particles through migration and removal") {
  Exec const exec = start_runtime(ranks());
  Particles const all = make_set("plummer", 3000);
  Domain domain(exec, ranks(), {.method = Method::fmm}, own_share(all), true);
  Column<std::uint8_t> tags("infall::test::tags");
  domain.attach(tags);
  std::vector<Label> const labels = labels_of(exec, domain);
  upload_each(exec, tags.data(), labels.size(),
              [&](std::size_t k) { return static_cast<std::uint8_t>(labels[k].row); });
  domain.evaluate(false);
  Flags flags;
  domain.remove(flags.every(exec, domain, 3));
  domain.evaluate(false);

  Particles left;
  std::vector<std::uint8_t> expected;
  for (std::size_t row = 0; row < all.size(); ++row) {
    if (row % 3 == 0) continue;
    add(left, all.positions[row], all.masses[row]);
    expected.push_back(static_cast<std::uint8_t>(row));
  }
  CHECK(domain.total_count() == 2000);
  CHECK(ranks().concatenate(domain.in_input_order(tags)) == expected);
  CHECK(errors_of(ranks().concatenate(domain.forces(1)), left, {}, 300).p99 <= 1e-3);
}

TEST_CASE("Tracers of a point mass have its dynamical rate, on whichever rank it is") {
  Exec const exec = start_runtime(ranks());
  Particles all = make_set("plummer", 3000);
  std::ranges::fill(all.masses, 0);
  add(all, {0, 0, 0}, 5);
  Domain domain(exec, ranks(), {}, own_share(all), true);
  domain.evaluate(false);
  Column<double> rates("infall::test::rates");
  domain.attach(rates);
  domain.dynamical_rates({}, DeviceView<double>(rates.data(), domain.bodies().count));

  std::vector<double> const found = ranks().concatenate(domain.in_input_order(rates));
  double worst = 0;
  for (std::size_t row = 0; row < 3000; ++row) {
    worst = std::max(worst, std::abs(found[row] * std::pow(norm(all.positions[row]), 3) / 5 - 1));
  }
  CHECK(worst < 1e-3);
}

}  // namespace
}  // namespace infall::test
