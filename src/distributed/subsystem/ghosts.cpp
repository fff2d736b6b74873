#include "distributed/subsystem/ghosts.hpp"

#include <array>

#include "core/mailbox.hpp"
#include "gravity/accuracy/audit.hpp"
#include "gravity/device_particles.hpp"

namespace infall {
namespace {

constexpr int cut_samples = 1024;
constexpr int cut_places = 128;
/// A particle in a corner has this many ghosts.
constexpr int most_images = 7;

/// Which way each axis takes a particle to lie just beyond the opposite face, if any.
INFALL_FUNCTION Triple<int> crossings(Triple<double> const& x, Box<double> const& inner) {
  auto const way = [](double at, double low, double high) {
    return at < low ? 1 : (at >= high ? -1 : 0);
  };
  return {way(x.x, inner.low.x, inner.high.x), way(x.y, inner.low.y, inner.high.y),
          way(x.z, inner.low.z, inner.high.z)};
}

/// The ghost that crosses the axes in the bits of `1 + choice`. Its owner is -1 if there is none.
INFALL_FUNCTION Ghosts::Ghost ghost_of(int owner, Triple<int> const& ways, int choice) {
  Triple<int> const axes{(choice + 1) & 1, (choice + 1) >> 1 & 1, (choice + 1) >> 2};
  Triple<int> const image{ways.x * axes.x, ways.y * axes.y, ways.z * axes.z};
  return {norm2(image) == norm2(axes) ? owner : -1, as<std::int8_t>(image)};
}

void sample_positions(Exec const& exec, Quad<double> const* position_mass, int count, int samples,
                      Triple<double>* positions) {
  for_each_index(
      "infall::subsystem::sample_positions", exec, samples, KOKKOS_LAMBDA(int k) {
        positions[k] = xyz(position_mass[sample_index(k, samples, count, 0)]);
      });
}

void wrap_and_flag(Exec const& exec, Quad<double>* position_mass, int count, Box<double> const& box,
                   Box<double> const& inner, std::uint8_t* is_near_face) {
  for_each_index(
      "infall::subsystem::wrap", exec, count, KOKKOS_LAMBDA(int i) {
        Quad<double> const body = position_mass[i];
        Triple<double> const x = wrapped(xyz(body), box);
        position_mass[i] = join(x, body.w);
        is_near_face[i] = norm2(crossings(x, inner)) > 0 ? 1 : 0;
      });
}

/// The possible ghosts of the particles near a face, `most_images` for each.
struct Candidates {
  Quad<double> const* position_mass;
  int const* near_faces;
  Box<double> inner;

  INFALL_FUNCTION Ghosts::Ghost operator[](int k) const {
    int const owner = near_faces[k / most_images];
    return ghost_of(owner, crossings(xyz(position_mass[owner]), inner), k % most_images);
  }
};

void flag_ghosts(Exec const& exec, Candidates const& candidates, int count, std::uint8_t* flags) {
  for_each_index(
      "infall::subsystem::flag_ghosts", exec, count,
      KOKKOS_LAMBDA(int k) { flags[k] = candidates[k].owner >= 0 ? 1 : 0; });
}

void list_ghosts(Exec const& exec, Candidates const& candidates, int const* chosen, int count,
                 Ghosts::Ghost* ghosts) {
  for_each_index(
      "infall::subsystem::list_ghosts", exec, count,
      KOKKOS_LAMBDA(int k) { ghosts[k] = candidates[chosen[k]]; });
}

void copy_from_owners(Exec const& exec, Ghosts::Ghost const* ghosts, int count, int particles,
                      std::uint64_t* values, std::ptrdiff_t words) {
  for_each_index(
      "infall::subsystem::copy_to_ghosts", exec, count, KOKKOS_LAMBDA(int k) {
        for (int word = 0; word < words; ++word) {
          values[(particles + k) * words + word] = values[ghosts[k].owner * words + word];
        }
      });
}

void follow_owners(Exec const& exec, Ghosts::Ghost const* ghosts, int count, int particles,
                   Triple<double> const& sides, Quad<double>* position_mass) {
  for_each_index(
      "infall::subsystem::move_ghosts", exec, count, KOKKOS_LAMBDA(int k) {
        Ghosts::Ghost const ghost = ghosts[k];
        Quad<double> const shift{ghost.image.x * sides.x, ghost.image.y * sides.y,
                                 ghost.image.z * sides.z, 0};
        position_mass[particles + k] = position_mass[ghost.owner] + shift;
      });
}

/// The place along a periodic axis with the fewest of the counted particles about it.
int emptiest_place(std::span<std::uint64_t const> counts, double reach_in_places) {
  int const half_width = 2 + static_cast<int>(reach_in_places);
  std::array<std::uint64_t, cut_places> crowding{};
  for (int place = 0; place < cut_places; ++place) {
    for (int apart = -half_width; apart < half_width; ++apart) {
      int const weight = 2 * half_width - std::abs(2 * apart + 1);
      crowding[place] += weight * counts[(place + apart + cut_places) % cut_places];
    }
  }
  return static_cast<int>(std::ranges::min_element(crowding) - crowding.begin());
}

}  // namespace

Triple<double> Ghosts::emptiest_corner(Quad<double> const* position_mass, double reach) {
  int const samples = share_of_sample(ranks_, cut_samples, particles_);
  auto* const positions = mailbox<Triple<double>>(samples);
  sample_positions(exec_, position_mass, particles_, samples, positions);
  fence(exec_);

  std::array const sides{sides_.x, sides_.y, sides_.z};
  std::array<std::uint64_t, std::size_t{3} * cut_places> counts{};
  for (auto const& [x, y, z] : std::span(positions, samples)) {
    for (int axis = 0; axis < 3; ++axis) {
      double const share = wrapped(std::array{x, y, z}[axis] / sides[axis], 0, 1);
      ++counts[axis * cut_places + static_cast<int>(share * cut_places)];
    }
  }
  ranks_.sum_each(counts);
  auto const cut = [&](std::size_t axis) {
    double const spacing = sides[axis] / cut_places;
    return spacing * emptiest_place(std::span(counts).subspan(axis * cut_places, cut_places),
                                    reach / spacing);
  };
  return {cut(0), cut(1), cut(2)};
}

void Ghosts::find(Quad<double>* position_mass, int count, double reach) {
  particles_ = count;
  double const shortest = -largest(sides_ * -1.0);
  reach = std::clamp(reach, 1e-4 * shortest, 0.5 * shortest);
  Triple<double> const corner = emptiest_corner(position_mass, reach);
  Triple<double> const margin{reach, reach, reach};
  Box<double> const box{corner, corner + sides_};
  Box<double> const inner{box.low + margin, box.high - margin};
  extent_ = {box.low - margin, box.high + margin};

  wrap_and_flag(exec_, position_mass, count, box, inner, near_faces_.flags(count));
  std::size_t const near_faces = near_faces_.compact(exec_, count);
  int possible = 0;
  ranks_.together([&] { possible = checked_count(count + near_faces * most_images) - count; });
  Candidates const candidates{position_mass, near_faces_.indices(), inner};
  flag_ghosts(exec_, candidates, possible, images_.flags(possible));
  count_ = images_.compact(exec_, possible);
  list_ghosts(exec_, candidates, images_.indices(), count_, ghosts_.reserve_with_headroom(count_));
}

void Ghosts::append_to(AnyColumn& column) const {
  KOKKOS_EXPECTS(column.item_bytes() % sizeof(std::uint64_t) == 0)
  column.reserve(exec_, particles_ + count_, particles_);
  copy_from_owners(exec_, ghosts_.data(), count_, particles_,
                   static_cast<std::uint64_t*>(column.bytes()), column.item_bytes() / 8);
}

void Ghosts::follow(Quad<double>* position_mass) const {
  follow_owners(exec_, ghosts_.data(), count_, particles_, sides_, position_mass);
}

}  // namespace infall
