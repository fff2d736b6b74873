#include "tree/neighbour_tree.hpp"

#include <cmath>
#include <infall/error.hpp>
#include <string>

namespace infall {
namespace {

constexpr int bucket_size = 16;
constexpr std::size_t most_particles = 2'000'000'000;

void check_length(double length) {
  if (length == 0 || (length >= 1e-90 && length <= 1e90)) return;
  throw InputError(
      "the particles and their box must span between 1e-90 and 1e90; "
      "use another unit of length");
}

Bodies upload(Exec const& exec, Particles const& particles, Buffer<Quad<double>>& memory) {
  validate(particles);
  if (particles.size() > most_particles) {
    throw InputError(std::to_string(particles.size()) + " particles are more than the " +
                     std::to_string(most_particles) + " that one process can take");
  }
  Bodies bodies;
  bodies.count = static_cast<int>(particles.size());
  upload_each(exec, memory.reserve(bodies.count), bodies.count, [&](std::size_t row) {
    auto const [x, y, z] = particles.positions[row];
    return Quad<double>{x, y, z, particles.masses[row]};
  });
  bodies.position_mass = QuadArray(memory.data());
  return bodies;
}

void wrap_bodies(Exec const& exec, Bodies const& bodies, Metric const& metric,
                 Quad<double>* images) {
  for_each_index(
      "infall::neighbours::wrap", exec, bodies.count, KOKKOS_LAMBDA(int i) {
        Quad<double> const body = bodies.position_mass[i];
        images[i] = join(metric.nearest_image(xyz(body)), body.w);
      });
}

void measure_buckets(Exec const& exec, Topology const& shape, Bodies const& bodies,
                     Quad<double>* sorted, NeighbourNode* geometry) {
  for_each_index(
      "infall::neighbours::measure_buckets", exec, shape.buckets, KOKKOS_LAMBDA(int bucket) {
        Span const span = shape.contents[bucket];
        NeighbourNode cell{Box<double>::around(bodies.position(shape.rows[span.first])), 0, 0, span,
                           -1};
        for (int i = span.first; i < span.first + span.count; ++i) {
          sorted[i] = bodies.position_mass[shape.rows[i]];
          cell.box.include(Box<double>::around(xyz(sorted[i])));
          cell.mass += sorted[i].w;
        }
        cell.finest = cell.box.longest_side();
        if (span.count == 1 && span.first > 0) {
          Triple<double> const previous = bodies.position(shape.rows[span.first - 1]);
          cell.finest = largest(magnitudes(previous - cell.box.low));
        }
        geometry[bucket] = cell;
      });
}

void measure_level(Exec const& exec, Topology const& shape, Span level, NeighbourNode* geometry) {
  for_each_index(
      "infall::neighbours::measure_level", exec, level.count, KOKKOS_LAMBDA(int i) {
        Span const children = shape.contents[level.first + i];
        NeighbourNode cell = geometry[children.first];
        for (int child = children.first + 1; child < children.first + children.count; ++child) {
          cell.box.include(geometry[child].box);
          cell.mass += geometry[child].mass;
          cell.finest = min(cell.finest, geometry[child].finest);
          cell.particles.count += geometry[child].particles.count;
        }
        geometry[level.first + i] = cell;
      });
}

void link_successors(Exec const& exec, Topology const& shape, NeighbourNode* geometry) {
  for_each_index(
      "infall::neighbours::link", exec, shape.nodes, KOKKOS_LAMBDA(int node) {
        for (int above = node; above != shape.root(); above = shape.parents[above]) {
          Span const siblings = shape.contents[shape.parents[above]];
          if (above + 1 < siblings.first + siblings.count) {
            geometry[node].next = above + 1;
            return;
          }
        }
      });
}

}  // namespace

NeighbourTree::NeighbourTree(Exec const& exec, Particles const& particles,
                             std::optional<Vector3> const& box) {
  Buffer<Quad<double>> input("infall::neighbours::input");
  build(exec, upload(exec, particles, input), box);
}

NeighbourTree::NeighbourTree(Exec const& exec, Bodies const& bodies,
                             std::optional<Vector3> const& box) {
  build(exec, bodies, box);
}

void NeighbourTree::build(Exec const& exec, Bodies const& given,
                          std::optional<Vector3> const& box) {
  cells_.metric = metric_of(box);
  Bodies bodies{given.count, given.position_mass};
  Buffer<Quad<double>> images("infall::neighbours::images");
  if (box) {
    for (double const side : *box) check_length(side);
    wrap_bodies(exec, given, cells_.metric, images.reserve(given.count));
    bodies.position_mass = QuadArray(images.data());
  }

  IndexList compact;
  ordering_.sort(exec, bodies, bucket_size, false, compact);
  check_length(bounds().longest_side());
  hierarchy_.build(exec, ordering_, bucket_size);

  Topology const& shape = hierarchy_.topology();
  NeighbourNode* const geometry = geometry_.reserve(shape.nodes);
  measure_buckets(exec, shape, bodies, particles_.reserve(bodies.count), geometry);
  for (std::size_t level = 1; level < hierarchy_.levels().size(); ++level) {
    measure_level(exec, shape, hierarchy_.levels()[level], geometry);
  }
  link_successors(exec, shape, geometry);
  if (!std::isfinite(fetch(exec, geometry + shape.root()).mass)) {
    throw InputError("the total mass overflows; use a larger unit of mass");
  }

  static_cast<Topology&>(cells_) = shape;
  cells_.count = bodies.count;
  cells_.particles = particles_.data();
  cells_.geometry = geometry;
}

}  // namespace infall
