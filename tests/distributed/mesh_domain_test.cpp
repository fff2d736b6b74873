// A domain whose field comes from the mesh, until its particles cluster.

#include <cstring>

#include "core/runtime.hpp"
#include "distributed/calibration.hpp"
#include "distributed/domain.hpp"
#include "distributed/ranks.hpp"
#include "solver/ewald_reference.hpp"
#include "solver/sets.hpp"
#include "support/catch.hpp"

namespace infall::test {
namespace {

SolverOptions const in_box{.softening = 0.002, .box = Vector3{1, 1, 1}};

/// Gives the domain's particles the positions of their rows in `all`.
void place(Exec const& exec, Domain& domain, Particles const& all) {
  std::vector<Label> labels(domain.bodies().count);
  copy_to_host(exec, labels.data(), domain.labels().data(), labels.size() * sizeof(Label));
  upload_each(exec, domain.position_mass().data(), labels.size(), [&](std::size_t k) {
    auto const [x, y, z] = all.positions[labels[k].row];
    return Quad<double>{x, y, z, all.masses[labels[k].row]};
  });
}

/// Moves every other particle towards a point, by this factor.
Particles contracted(Particles all, double factor) {
  for (std::size_t row = 0; row < all.size(); row += 2) {
    for (double& x : all.positions[row]) x = 0.1 + factor * (x - 0.1);
  }
  return all;
}

void check_forces(Domain& domain, Particles const& all) {
  std::vector<Force> const forces = ranks().concatenate(domain.forces(1));
  if (ranks().rank() == 0) CHECK(periodic_errors_of(forces, all, in_box, 50).max < 2e-3);
}

TEST_CASE("The tree takes over from the mesh, and a restored domain has the same bits") {
  Exec const exec = start_runtime(ranks());
  Particles const start = make_set("uniform", 6000);
  Domain first(exec, ranks(), in_box, own_share(start), true);
  // Thin slabs, or slow links between GPUs, leave these few particles to the tree.
  Method const even_method = first.evaluate(true).method;
  if (ranks().size() == 1) CHECK(even_method == Method::mesh);
  first.sort_along_tree();
  check_forces(first, start);
  Domain second(exec, ranks(), in_box, first.save());

  for (double const factor : {0.999, 0.8, 0.02}) {
    CAPTURE(factor);
    Particles const all = contracted(start, factor);
    auto const go_on = [&](Domain& domain) {
      place(exec, domain, all);
      Evaluation const report = domain.evaluate(false);
      CHECK(report.method == (factor > 0.5 ? even_method : Method::fmm));
      if (report.method != even_method) CHECK(report.audit.has_value());
      return ranks().concatenate(domain.forces(1));
    };
    std::vector<Force> const expected = go_on(first);
    CHECK(std::memcmp(go_on(second).data(), expected.data(), all.size() * sizeof(Force)) == 0);
    check_forces(first, all);
  }

  place(exec, first, start);
  first.evaluate(false);
  CHECK(first.evaluate(true).method == even_method);
  check_forces(first, start);
}

TEST_CASE("The ranks share the mesh, even where some have no particles in their planes") {
  Exec const exec = start_runtime(ranks());
  Particles all = make_set("uniform", 3000);
  SolverOptions options{.method = Method::mesh, .box = Vector3{1, 1.2, 0.8}};
  if (GENERATE(false, true)) {
    options.accuracy = 2e-5;
    for (Vector3& position : all.positions) position[2] *= 0.1;
  }
  for (std::size_t row = 0; row < all.size(); ++row) {
    all.masses[row] *= 1 + row % 3;
    all.softenings.push_back(0.01 * static_cast<double>(row % 4));
  }
  Domain domain(exec, ranks(), options, own_share(all), true);
  CHECK(domain.evaluate(true).audit.has_value());
  domain.sort_along_tree();
  Domain restored(exec, ranks(), options, domain.save());
  domain.evaluate(false);
  restored.evaluate(false);

  std::vector<Force> const forces = ranks().concatenate(domain.forces(1));
  CHECK(std::memcmp(ranks().concatenate(restored.forces(1)).data(), forces.data(),
                    all.size() * sizeof(Force)) == 0);
  if (ranks().rank() != 0) return;
  Errors const errors = periodic_errors_of(forces, all, options);
  CHECK(errors.p99 <= options.accuracy);
  CHECK(errors.max < 5 * options.accuracy);
  CHECK(errors.potential_p99 <= options.accuracy);
}

TEST_CASE("Ranks name coincident particles in an even box") {
  Exec const exec = start_runtime(ranks());
  Particles all = make_set("uniform", 6000);
  all.positions[5000] = all.positions[7];
  Domain domain(exec, ranks(), {.box = in_box.box}, own_share(all), true);
  CHECK_THROWS_WITH(domain.evaluate(false), ContainsSubstring("(row 8) and id 5000"));
}

TEST_CASE("Sub-steps, rates and points follow a field from the mesh") {
  Exec const exec = start_runtime(ranks());
  Particles all = make_set("uniform", 1500);
  Domain domain(exec, ranks(), in_box, own_share(all), true);
  domain.evaluate(false);
  SolverOptions by_tree = in_box;
  by_tree.method = Method::fmm;
  Domain other(exec, ranks(), by_tree, own_share(all), true);
  other.evaluate(false);

  auto const rates_of = [](Domain& of, Column<double>& rates) {
    of.attach(rates);
    of.dynamical_rates({}, DeviceView<double>(rates.data(), of.bodies().count));
    return of.in_input_order(rates);
  };
  Column<double> rates("infall::test::rates");
  Column<double> other_rates("infall::test::rates");
  CHECK_THAT(rates_of(domain, rates),
             Catch::Matchers::Approx(rates_of(other, other_rates)).epsilon(0.3));

  std::vector<Vector3> const points = make_set("clustered", 200).positions;
  Vector3 const found = domain.forces_at(points, 1)[7].acceleration;
  Vector3 const expected = other.forces_at(points, 1)[7].acceleration;
  CHECK_THAT(norm(found), WithinRel(norm(expected), 1e-2));

  // Some leave the box a little, where a sub-step does not wrap them.
  for (Vector3& position : all.positions) position[2] += 0.005 * std::sin(40 * position[1]);
  place(exec, domain, all);
  Buffer<std::uint8_t> flags("infall::test::flags");
  int const count = domain.bodies().count;
  flags.upload(exec, std::vector<std::uint8_t>(count + 1, 1));
  domain.evaluate_active(ParticleFlags(flags.data(), count));
  check_forces(domain, all);
  CHECK(domain.check(100).max < 2e-3);
}

TEST_CASE("A calibration from before the mesh still loads") {
  Calibration calibration;
  calibration.total_mass = 3;
  calibration.ranges.splitters = {5, 9};
  std::vector<std::uint64_t> words = encode(calibration);
  constexpr std::ptrdiff_t first_version_words = 31;
  words.erase(words.begin() + first_version_words, words.end() - 2);
  CHECK_THROWS_WITH(decode(words), ContainsSubstring("damaged"));
  words.front() = 1;
  Calibration const loaded = decode(words);
  CHECK(loaded.total_mass == 3);
  CHECK(loaded.ranges.splitters == calibration.ranges.splitters);
  CHECK(!loaded.gravity.mesh.is_in_use());
}

}  // namespace
}  // namespace infall::test
