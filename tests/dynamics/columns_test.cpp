#include <infall/simulation.hpp>
#include <infall/snapshot.hpp>

#include "distributed/ranks.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/read.hpp"
#include "models/model.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

/// Each value is a function of the id, so that a mix-up shows.
Particles with_columns(Particles particles) {
  particles.columns = {{"Age", {}}, {"Size", {}}};
  for (std::uint64_t const id : particles.ids) {
    particles.columns["Age"].push_back(-static_cast<double>(id));
    particles.columns["Size"].push_back(0.5 * static_cast<double>(id));
  }
  return particles;
}

bool has_own_columns(Particles const& particles) {
  return particles.columns == with_columns(particles).columns;
}

TEST_CASE("Named columns follow their particles through a run and its checkpoint") {
  Communicator const& ranks = test::ranks();
  Integrator const integrator = GENERATE(Integrator::leapfrog, Integrator::hermite4);
  SimulationOptions options{.gravity = {.kernel = Kernel::plummer, .softening = 0.1},
                            .time_step = 0.125,
                            .stepping = Stepping::acceleration,
                            .escape_radius = 3,
                            .integrator = integrator};
  if (options.integrator == Integrator::leapfrog) options.gravity.method = Method::fmm;
  Share const own = share_of(500, ranks.rank(), ranks.size());
  Simulation simulation(
      with_columns(models::generate({"plummer", 500}, own.first, own.first + own.count)), options,
      ranks);
  simulation.advance_to(0.25);
  CHECK(simulation.diagnostics().count < 500);
  CHECK(has_own_columns(simulation.particles()));

  Particles newcomer{};
  if (ranks.rank() == 0) newcomer = {.positions = {{1, 0, 0}}, .masses = {1e-3}, .ids = {900}};
  CHECK_THROWS_AS(simulation.add(newcomer), InputError);
  simulation.add(with_columns(newcomer));
  simulation.remove(std::vector{simulation.particles().id(0)});
  simulation.advance_to(0.5);

  ScratchFolder const folder;
  std::string path = folder.path("checkpoint");
  ranks.broadcast(path);
  io::write_checkpoint(path, path + ".previous", {.simulation = simulation.save()}, ranks);
  auto const read = std::get<io::Checkpoint>(io::read_checkpoint(path, ranks));
  Simulation resumed(ranks, read.simulation.value_or(SavedSimulation{}), options);
  resumed.advance_to(0.75);
  CHECK(resumed.diagnostics().count > 400);
  CHECK(has_own_columns(resumed.particles()));
}

TEST_CASE("A snapshot holds named columns by type") {
  Particles particles = with_columns(models::generate({"plummer", 10}));
  particles.types = {1, 4, 1, 4, 4, 1, 1, 1, 1, 1};
  ScratchFolder const folder;
  save(folder.path("out.hdf5"), {.particles = particles});
  auto const read = io::read_snapshot(folder.path("out.hdf5"), "", Communicator());
  ExtraField const* const radii = io::find_scalar_field(read.fields, 4, "Size");
  REQUIRE(radii != nullptr);
  CHECK(std::vector{radii->real(0), radii->real(1), radii->real(2)} == std::vector{0.5, 1.5, 2.0});
  CHECK_FALSE(save(folder.path("out.tipsy"), {.particles = particles}).empty());
}

TEST_CASE("A named column needs a plain name of its own, and an entry a particle") {
  auto const [name, length] = GENERATE(
      table<char const*, int>({{"", 1}, {"a/b", 1}, {"Masses", 1}, {"Age", 0}, {"Age", 2}}));
  Particles particles{{{0, 0, 0}}, {1}};
  particles.columns[name].resize(length);
  CHECK_THROWS_AS(validate(particles), InputError);
}

}  // namespace
}  // namespace infall::test
