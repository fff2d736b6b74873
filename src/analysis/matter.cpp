#include "analysis/matter.hpp"

#include <infall/simulation.hpp>

#include "analysis/matter_view.hpp"
#include "core/ranks/place.hpp"
#include "core/runtime.hpp"
#include "gravity/device_particles.hpp"
#include "primitives/reduce.hpp"

namespace infall::analysis {
namespace {

struct MassRange {
  double least;
  double most;

  INFALL_FUNCTION void include(MassRange const& other) {
    least = min(least, other.least);
    most = max(most, other.most);
  }
};

struct RangeOfOne {
  Bodies bodies;

  INFALL_FUNCTION MassRange operator()(int i) const {
    double const mass = bodies.position_mass[i].w;
    return {mass, mass};
  }
};

void copy_masses(Exec const& exec, Bodies const& bodies, double* masses) {
  for_each_index(
      "infall::analysis::copy_masses", exec, bodies.count,
      KOKKOS_LAMBDA(int i) { masses[i] = bodies.position_mass[i].w; });
}

/// Equal masses need no more than a look on the device.
Census census_of(Exec const& exec, MatterView const& view, Communicator const& ranks) {
  int const count = view.bodies.count;
  std::optional<MassRange> own;
  if (count > 0) {
    own = ReducePlan<MassRange>().reduce("infall::analysis::mass_range", exec, count,
                                         RangeOfOne{view.bodies});
  }
  auto const [least, most] = ranks.combine(own).value_or(MassRange{0, 0});
  if (least == most) {
    auto const total = ranks.sum<std::uint64_t>(count);
    return {total, most * static_cast<double>(total), static_cast<double>(total), most};
  }
  Buffer<double> masses("infall::analysis::masses");
  copy_masses(exec, view.bodies, masses.reserve(count));
  std::vector<std::uint8_t> types(count, 1);
  if (view.types != nullptr) copy_to_host(exec, types.data(), view.types, count);
  return take_census(masses.download(exec, count), types, most, ranks);
}

}  // namespace

struct Matter::Memory {
  MatterView view{};
  DeviceParticles particles;
  Buffer<Vector3> velocities{"infall::analysis::velocities"};
  Buffer<std::uint8_t> types{"infall::analysis::types"};

  void upload(Exec const& exec, Particles const& share, Communicator const& ranks,
              SolverOptions const& gravity) {
    view.first_row = place_of(share.size(), ranks).first;
    particles.upload(exec, share, gravity, false, ranks);
    view.bodies = particles.bodies();
    view.velocities =
        reinterpret_cast<Triple<double> const*>(velocities.upload(exec, share.velocities));
    view.types = types.upload(exec, share.types);
  }
};

Matter::Matter(Particles const& share, Communicator const& ranks, SolverOptions const& gravity)
    : ranks_(ranks), memory_(std::make_unique<Memory>()) {
  Exec const exec = start_runtime(ranks);
  memory_->upload(exec, share, ranks, gravity);
  census_ = census_of(exec, view(), ranks);
}

Matter::Matter(Simulation const& simulation, Communicator const& ranks)
    : ranks_(ranks), memory_(std::make_unique<Memory>()) {
  Exec const exec = start_runtime(ranks);
  if (std::optional<ResidentParticles> const resident = simulation.resident_particles()) {
    memory_->view = {*resident, simulation.options().cosmology ? 1 / simulation.time() : 1};
  } else {
    memory_->upload(exec, simulation.particles(), ranks, {});
  }
  census_ = census_of(exec, view(), ranks);
}

Matter::~Matter() = default;

MatterView const& Matter::view() const { return memory_->view; }

}  // namespace infall::analysis
