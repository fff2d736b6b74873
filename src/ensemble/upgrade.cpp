#include "ensemble/upgrade.hpp"

#include <bitset>
#include <infall/error.hpp>

#include "ensemble/algebra.hpp"
#include "ensemble/record_keeper.hpp"

namespace infall::ensemble {
namespace {

// In version 1 the head ended before `bodies`, and a part had neither a number nor a partner.
constexpr int first_head_size = head::bodies;
constexpr int added_to_part = part::vectors - part::number;

/// In version 1, `wh` kept the planets' positions about the star and their velocities about the
/// barycentre, with the barycentre in the star's place. Makes these the bodies' own.
void leave_heliocentric(Members const& members, double* vectors, std::ptrdiff_t stride) {
  double mass = members.states[0].mass;
  Vector3 moment{};
  Vector3 momentum{};
  for (int k = 1; k < members.size(); ++k) {
    mass += members.states[k].mass;
    moment = moment + members.states[k].mass * vector_at(vectors + k * stride);
    momentum = momentum + members.states[k].mass * vector_at(vectors + k * stride + 3);
  }
  for (int axis = 0; axis < 3; ++axis) {
    vectors[axis] -= moment[axis] / mass;
    for (int k = 1; k < members.size(); ++k) {
      vectors[k * stride + axis] += vectors[axis];
      vectors[k * stride + 3 + axis] += vectors[3 + axis];
    }
    vectors[3 + axis] -= momentum[axis] / members.states[0].mass;
  }
}

void upgrade_first_version(double* old, double* record, RecordKeeper& keeper, bool is_wh) {
  Layout const& layout = keeper.layout();
  std::ptrdiff_t const stride = layout.body_size() - added_to_part;
  double* const parts = old + first_head_size;
  std::copy_n(old, first_head_size, record);
  Members members(layout.bodies);
  for (int k = 0; k < layout.bodies; ++k) {
    double const* const own = parts + k * stride;
    members.states[k] = {own[part::mass], vector_at(own + part::position),
                         vector_at(own + part::velocity)};
    members.radii[k] = own[part::radius];
    members.carriers[k] = k;
  }
  keeper.arrange(members, record);
  if (is_wh && record[head::direction] != 0) {
    leave_heliocentric(members, parts + part::number, stride);
    if (layout.has_tangents) {
      leave_heliocentric(members, parts + layout.tangents() - added_to_part, stride);
    }
    record[head::restarts] = 1;
  }
  for (int place = 0; place < layout.bodies; ++place) {
    double* const own = record + layout.body(place);
    double const* const before = parts + static_cast<int>(own[part::number]) * stride;
    std::copy(before + part::number, before + stride, own + part::vectors);
  }
}

/// The counts and places in a record are used as indices.
bool is_sound(double const* record, Layout const& layout) {
  double const left = record[head::bodies];
  if (!(left >= 1 && left <= layout.bodies && left == std::floor(left))) return false;
  std::bitset<Systems::max_bodies> numbers;
  for (int place = 0; place < layout.bodies; ++place) {
    double const number = record[layout.body(place) + part::number];
    double const partner = record[layout.body(place) + part::partner];
    if (!(number >= 0 && number < layout.bodies && partner >= 0 && partner < left)) return false;
    numbers.set(static_cast<std::size_t>(number));
  }
  return static_cast<int>(numbers.count()) == layout.bodies;
}

}  // namespace

SavedEnsemble upgraded(SavedEnsemble saved, EnsembleOptions const& options) {
  RecordKeeper keeper(options, saved.bodies);
  int const size = keeper.layout().size();
  int const added =
      saved.version == 1 ? head::size - first_head_size + saved.bodies * added_to_part : 0;
  if (saved.record_size + added != size) {
    throw InputError("the checkpoint was made with another integrator, or differs in --megno");
  }
  std::size_t const count = saved.records.size() / saved.record_size;
  if (saved.version == 1) {
    SavedEnsemble newest{saved.bodies, size, std::vector<double>(count * size)};
    for (std::size_t row = 0; row < count; ++row) {
      upgrade_first_version(&saved.records[row * saved.record_size], &newest.records[row * size],
                            keeper, options.integrator == EnsembleIntegrator::wh);
    }
    return newest;
  }
  for (std::size_t row = 0; row < count; ++row) {
    if (is_sound(&saved.records[row * size], keeper.layout())) continue;
    throw InputError("the checkpoint is damaged; restore it, or start anew with --overwrite");
  }
  return saved;
}

}  // namespace infall::ensemble
