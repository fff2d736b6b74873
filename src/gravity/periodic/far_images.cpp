#include "gravity/periodic/far_images.hpp"

#include <lanes.hpp>
#include <numeric>

#include "core/parallel.hpp"
#include "core/region.hpp"
#include "gravity/direct/load_bodies.hpp"
#include "gravity/expansion/terms.hpp"
#include "gravity/periodic/images.hpp"

namespace infall {
namespace {

using V = lanes::Vec<double>;
using Index = lanes::Vec<int>;

constexpr int degree_step = 2;

LatticeSum lattice_of(Box<double> const& box, int degree) {
  auto const [x, y, z] = (box.high - box.low) * (1 / box.longest_side());
  return {{x, y, z},
          {near_images_along(x, 1), near_images_along(y, 1), near_images_along(z, 1)},
          degree};
}

/// Takes positions to coordinates that run from -1 to 1.
struct BoxFrame {
  Triple<double> centre;
  Triple<double> per_half;

  explicit BoxFrame(Box<double> const& box)
      : centre(box.centre()), per_half{1 / box.half().x, 1 / box.half().y, 1 / box.half().z} {}

  /// With the mass.
  [[nodiscard]] INFALL_FUNCTION Quad<V> place(Quad<V> const& body) const {
    return {(body.x - centre.x) * per_half.x, (body.y - centre.y) * per_half.y,
            (body.z - centre.z) * per_half.z, body.w};
  }
};

/// A lane group for each part of the sources, each power of x, and each tile of powers of y and z.
struct BoxMoments {
  struct Scratch {};
  [[maybe_unused]] static constexpr int registers = tuning::registers::box_moments;
  /// A group sums the terms up to this degree in y and z, which cover a square tile.
  static constexpr int reach = 8;
  static constexpr int tile = reach / 2 + 1;

  Bodies sources;
  BoxFrame frame;
  int degree;
  int parts;
  double* moments;

  [[nodiscard]] INFALL_FUNCTION int tiles() const {
    return degree <= reach ? 1 : degree / tile + 1;
  }
  [[nodiscard]] INFALL_FUNCTION int tasks_per_part() const {
    return (degree + 1) * tiles() * tiles();
  }

  INFALL_FUNCTION void operator()(int task, Scratch& /*scratch*/) const {
    Triple<int> const first{task / (tiles() * tiles()) % (degree + 1),
                            task / tiles() % tiles() * tile, task % tiles() * tile};
    int const left = degree - first.x - first.y - first.z;
    bool const is_tiled = degree - first.x > reach;
    if (left < 0 || (!is_tiled && first.y + first.z > 0)) return;
    int const side = is_tiled ? tile : reach + 1;
    if (left < tile) return sum<tile - 1>(task / tasks_per_part(), first, side, left);
    sum<reach>(task / tasks_per_part(), first, side, left);
  }

  template <int Reach>
  INFALL_FUNCTION void sum(int part, Triple<int> first, int side, int left) const {
    Span const share = part_of(sources.count, part, parts);
    V sums[Reach + 1][Reach + 1];
    auto const for_each_term = [](auto const& action) {
      terms::ascending<0, Reach + 1>(
          [&]<int J>() { terms::ascending<0, Reach + 1 - J>([&]<int K>() { action(J, K); }); });
    };
    for_each_term([&](int j, int k) { sums[j][k] = 0.0; });
    auto const load = [&](Index const& place) {
      return load_bodies(sources.position_mass, min(place, Index(share.count - 1)) + share.first);
    };
    Quad<V> next = share.count > 0 ? load(lanes::index()) : Quad<V>{};
    INFALL_NO_UNROLL
    for (int done = 0; done < share.count; done += lanes::width) {
      Index const place = lanes::index() + done;
      Quad<V> const body = frame.place(next);
      next = load(place + lanes::width);
      V weight = select(place < Index(share.count), body.w, V(0));
      for (int power = 0; power < first.x; ++power) weight *= body.x;
      for (int power = 0; power < first.y; ++power) weight *= body.y;
      for (int power = 0; power < first.z; ++power) weight *= body.z;
      terms::Powers<V, Reach> const y(body.y, weight);
      terms::Powers<V, Reach> const z(body.z, 1.0);
      for_each_term([&](int j, int k) { sums[j][k] += y[j] * z[k]; });
    }
    int const n = degree + 1;
    double* const own =
        moments + ((std::ptrdiff_t{part} * n + first.x) * n + first.y) * n + first.z;
    for_each_term([&](int j, int k) {
      double const total = lanes::sum(sums[j][k]);
      bool const is_own = j < side && k < side && j + k <= left;
      lanes::for_each_lane(is_own ? 1 : 0, [&](int, int) { own[j * n + k] = total; });
    });
  }
};

/// A lane group for each moment.
struct AddMoments {
  struct Scratch {};
  [[maybe_unused]] static constexpr int registers = tuning::registers::add_box_moments;

  double const* partial;
  int n;
  int parts;
  double* moments;

  INFALL_FUNCTION void operator()(int term, Scratch& /*scratch*/) const {
    V sum = 0.0;
    bool const is_used = term / (n * n) + term / n % n + term % n < n;
    for (int done = 0; is_used && done < parts; done += lanes::width) {
      Index const part = lanes::index() + done;
      V const value = lanes::load(partial + term, min(part, Index(parts - 1)) * (n * n * n));
      sum += select(part < Index(parts), value, V(0));
    }
    double const total = lanes::sum(sum);
    lanes::for_each_lane(1, [&](int, int) { moments[term] = total; });
  }
};

/// The gradient and the value at several points, by Horner's rule on each axis in turn.
template <class T, int Count>
INFALL_FUNCTION void evaluate_polynomial(double const* coefficients, int degree,
                                         Quad<T> const (&p)[Count], Quad<T> (&whole)[Count]) {
  auto const each = [](auto const& action) {
    terms::ascending<0, Count>([&]<int C>() { action(C); });
  };
  int const n = degree + 1;
  each([&](int c) { whole[c] = {T(0), T(0), T(0), T(0)}; });
  for (int i = degree; i >= 0; --i) {
    Quad<T> plane[Count];
    each([&](int c) { plane[c] = {T(0), T(0), T(0), T(0)}; });
    for (int j = degree - i; j >= 0; --j) {
      double const* const line = coefficients + std::ptrdiff_t{i * n + j} * n;
      T value[Count];
      T slope[Count];
      each([&](int c) {
        value[c] = line[degree - i - j];
        slope[c] = 0.0;
      });
      INFALL_NO_UNROLL
      for (int k = degree - i - j - 1; k >= 0; --k) {
        each([&](int c) {
          slope[c] = slope[c] * p[c].z + value[c];
          value[c] = value[c] * p[c].z + line[k];
        });
      }
      each([&](int c) {
        plane[c] = {T(0), plane[c].y * p[c].y + plane[c].w, plane[c].z * p[c].y + slope[c],
                    plane[c].w * p[c].y + value[c]};
      });
    }
    each([&](int c) {
      whole[c] = {whole[c].x * p[c].x + whole[c].w, whole[c].y * p[c].x + plane[c].y,
                  whole[c].z * p[c].x + plane[c].z, whole[c].w * p[c].x + plane[c].w};
    });
  }
}

Quad<double> polynomial_at(std::vector<double> const& coefficients, int degree,
                           Triple<double> const& point) {
  Quad<double> result[1];
  evaluate_polynomial(coefficients.data(), degree, {join(point, 0)}, result);
  return result[0];
}

/// Calls `action(point)` on a grid that takes in the corners, where the polynomial's error is about
/// ten times the typical one.
template <class Action>
void for_each_probe(Action const& action) {
  constexpr std::array grid{-1.0, -0.55, 0.1, 0.7, 1.0};
  for (std::size_t k = 0; k < grid.size() * grid.size() * grid.size(); ++k)
    action(Triple<double>{grid[k / 25], grid[k / 5 % 5], grid[k % 5]});
}

/// How far the gradients of two values of `polynomial_at` are apart, per length.
double gradient_gap(Quad<double> const& a, Quad<double> const& b, Box<double> const& box) {
  Triple<double> const per_half = BoxFrame(box).per_half;
  return length(
      Triple<double>{(a.x - b.x) * per_half.x, (a.y - b.y) * per_half.y, (a.z - b.z) * per_half.z});
}

/// A lane has a few targets, so that each coefficient that it loads serves them all.
template <class Real>
struct AddFarImages {
  struct Scratch {};
  [[maybe_unused]] static constexpr int registers = tuning::registers::far_images;
  static constexpr int per_lane = tuning::direct_targets_per_lane;

  FarImages::Targets targets;
  BoxFrame frame;
  int degree;
  double const* coefficients;
  double self_potential;
  double potential_unit;
  double length_unit;
  Quad<Real>* fields;

  INFALL_FUNCTION void operator()(int group, Scratch& /*scratch*/) const {
    lanes::Ballot wanted[per_lane];
    lanes::Ballot any = 0;
    terms::ascending<0, per_lane>(
        [&]<int C>() { any |= wanted[C] = wanted_lanes(place(group, C)); });
    if (any == 0) return;

    Quad<V> bodies[per_lane];
    Quad<V> found[per_lane];
    terms::ascending<0, per_lane>([&]<int C>() {
      bodies[C] = frame.place(load_bodies(targets.bodies.position_mass, row_at(place(group, C))));
    });
    evaluate_polynomial(coefficients, degree, bodies, found);
    double const scale = potential_unit / length_unit;
    terms::ascending<0, per_lane>([&]<int C>() {
      Quad<V> const field{found[C].x * (frame.per_half.x * scale),
                          found[C].y * (frame.per_half.y * scale),
                          found[C].z * (frame.per_half.z * scale),
                          (found[C].w - bodies[C].w * self_potential) * potential_unit};
      Index const own = place(group, C);
      lanes::for_each_lane(wanted[C], [&](int lane, int) {
        Quad<Real>& stored = fields[lanes::at(own, lane)];
        stored = as<Real>(as<double>(stored) + lanes::at(field, lane));
      });
    });
  }

  INFALL_FUNCTION static Index place(int group, int k) {
    return lanes::index() + (group * per_lane + k) * lanes::width;
  }

  [[nodiscard]] INFALL_FUNCTION Index row_at(Index const& place) const {
    Index const own = min(place, Index(targets.count - 1));
    return targets.rows != nullptr ? lanes::load(targets.rows, own) : own;
  }

  [[nodiscard]] INFALL_FUNCTION lanes::Ballot wanted_lanes(Index const& place) const {
    lanes::Ballot const live = lanes::ballot(place < Index(targets.count));
    if (targets.active_rows == nullptr) return live;
    Index const row = row_at(place);
    Index flags = 0;
    lanes::for_each_lane(live, [&](int lane, int) {
      lanes::at(flags, lane) = targets.active_rows[lanes::at(row, lane)];
    });
    return lanes::ballot(flags > Index(0));
  }
};

}  // namespace

void FarImages::set_sources(Bodies const& sources, int degree) {
  sources_ = sources;
  polynomials_ = {};
  use(degree);
}

int FarImages::settle_degree(ErrorScale const& error_scale, double accuracy) {
  int degree = lowest_degree;
  while (degree < highest_degree && error_of(degree, error_scale) > accuracy) degree += degree_step;
  use(degree);
  return degree;
}

void FarImages::use(int degree) {
  degree_ = degree;
  coefficients_.upload(exec_, polynomial(degree));
}

/// Against the next degree.
double FarImages::error_of(int degree, ErrorScale const& error_scale) {
  if (error_scale.total_mass == 0) return 0;
  std::vector<double> const& coarse = polynomial(degree);
  std::vector<double> const& fine = polynomial(degree + degree_step);
  // The energy must be ten times as accurate, and the walk needs most of that allowance.
  constexpr double energy_share = 0.015;
  double worst = std::abs(potential_sums_.at(degree) - potential_sums_.at(degree + degree_step)) /
                 error_scale.total_mass / (energy_share * error_scale.mean_potential);
  for_each_probe([&](Triple<double> const& point) {
    Quad<double> const a = polynomial_at(coarse, degree, point);
    Quad<double> const b = polynomial_at(fine, degree + degree_step, point);
    worst = std::max({worst, gradient_gap(a, b, box_) / error_scale.least_acceleration,
                      std::abs(a.w - b.w) / error_scale.least_potential});
  });
  return worst / box_.longest_side();
}

int FarImages::degree_for_tides(double allowed) {
  int degree = lowest_degree;
  while (degree < highest_degree && tidal_error_of(degree) > allowed) degree += degree_step;
  return degree;
}

double FarImages::tidal_error_of(int degree) {
  double worst = 0;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> const coarse = slope(degree, axis, 1);
    std::vector<double> const fine = slope(degree + degree_step, axis, 1);
    for_each_probe([&](Triple<double> const& point) {
      worst = std::max(worst, gradient_gap(polynomial_at(coarse, degree, point),
                                           polynomial_at(fine, degree + degree_step, point), box_));
    });
  }
  return worst / box_.longest_side();
}

std::vector<double> FarImages::slope(int degree, int axis, double length) {
  std::vector<double> const& coefficients = polynomial(degree);
  auto const [x, y, z] = BoxFrame(box_).per_half * length;
  int const n = degree + 1;
  int const stride = std::array{n * n, n, 1}[axis];
  std::vector<double> slopes(coefficients.size());
  for (int term = 0; term < std::ssize(slopes); ++term) {
    if (int const power = term / stride % n; power > 0)
      slopes[term - stride] = coefficients[term] * power * std::array{x, y, z}[axis];
  }
  return slopes;
}

std::vector<double> const& FarImages::polynomial(int degree) {
  std::vector<double>& coefficients = polynomials_.at(degree);
  if (!coefficients.empty()) return coefficients;
  int const n = degree + 1;
  int const size = n * n * n;
  // Small enough for a part to stay in the cache while all its groups go through it.
  int const parts = std::clamp(sources_.count / 8192, 1, (1 << 22) / size);
  BoxMoments const sums{sources_, BoxFrame(box_), degree, parts,
                        partial_moments_.reserve(std::size_t{1} * parts * size)};
  lanes::for_each_group("infall::gravity::box_moments", exec_, parts * sums.tasks_per_part(), sums);
  lanes::for_each_group("infall::gravity::add_box_moments", exec_, size,
                        AddMoments{sums.moments, n, parts, moments_.reserve(size)});

  std::vector<double> moments = moments_.download(exec_, size);
  ranks_.sum_each(moments);
  if (!lattices_[degree])
    lattices_[degree] = std::make_unique<LatticeSum>(lattice_of(box_, degree));
  coefficients = lattices_[degree]->potential_of(moments);
  potential_sums_.at(degree) =
      std::inner_product(moments.begin(), moments.end(), coefficients.begin(), 0.0);
  return coefficients;
}

template <class Real>
void FarImages::add(Targets const& targets, Units units, Quad<Real>* fields) const {
  add_polynomial(degree_, coefficients_.data(),
                 targets.are_sources ? lattices_[degree_]->self_potential() : 0, targets, units,
                 fields);
}

template <class Real>
void FarImages::add_tides(int degree, int axis, Targets const& targets, Units units,
                          Quad<Real>* rows) {
  add_polynomial(degree, slopes_.upload(exec_, slope(degree, axis, 1 / units.length)), 0, targets,
                 units, rows);
}

template <class Real>
void FarImages::add_polynomial(int degree, double const* coefficients, double self_potential,
                               Targets const& targets, Units units, Quad<Real>* fields) const {
  Region const region("infall::gravity::far_images");
  constexpr int per_group = AddFarImages<Real>::per_lane * lanes::width;
  lanes::for_each_group(
      "infall::gravity::far_images", exec_, (targets.count + per_group - 1) / per_group,
      AddFarImages<Real>{targets, BoxFrame(box_), degree, coefficients, self_potential,
                         units.mass / units.length / box_.longest_side(), units.length, fields});
}

template void FarImages::add(Targets const&, Units, Quad<float>*) const;
template void FarImages::add(Targets const&, Units, Quad<double>*) const;
template void FarImages::add_tides(int, int, Targets const&, Units, Quad<float>*);
template void FarImages::add_tides(int, int, Targets const&, Units, Quad<double>*);

}  // namespace infall
