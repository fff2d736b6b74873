#include "distributed/halo/forest.hpp"

#include <infall/error.hpp>

namespace infall {
namespace {

/// A few threads for each node.
template <class Real>
struct Unpack {
  Cells<Real> forest;
  Piece<Real> const* pieces;
  int piece_count;
  Triple<double> const* shifts;
  Span* contents;
  Quad<double>* bodies;
  double* input_softenings;

  INFALL_FUNCTION void operator()(int index) const {
    int const task = index / threads_per_node;
    int const thread = index % threads_per_node;
    Piece<Real> const& piece = pieces
        [partition_point(0, piece_count, [&](int k) { return pieces[k].first_task <= task; }) - 1];
    LetMessage<Real> const& message = piece.message;
    int const place = task - piece.first_task;
    int const node = node_at(piece, place);
    for (int k = Cells<Real>::geometry_quads + thread; k < message.node_quads;
         k += threads_per_node) {
      message.quad_in(forest, node, k) = message.quad(place, k);
    }

    NodeLinks const link = message.links[place];
    Triple<double> const shift = shifts[piece.image + link.image];
    Quad<Real> const origin = message.quad(place, 0);
    Quad<Real> const residual = message.quad(place, 1);
    Triple<double> const leading = as<double>(xyz(origin));
    Triple<double> const trailing = as<double>(xyz(residual));
    int const count = piece.is_root_alone ? 0 : link.contents.count;
    bool const is_bucket = node < forest.buckets;
    if (thread == 0) {
      Triple<double> const moved = leading + shift * forest.units.length;
      forest.origin[node] = join(as<Real>(moved), origin.w);
      forest.residual[node] =
          join(as<Real>((moved - as<double>(as<Real>(moved))) + trailing), residual.w);
      forest.centre[node] = message.quad(place, 2);
      forest.half[node] = message.quad(place, 3);
      auto interior = Interior<Real>::from(message.quad(place, 4));
      interior.closed = count == 0 ? 1 : 0;
      forest.interiors[node] = interior.quad();
      int const first_child = count > 0 && !is_bucket ? node_at(piece, link.contents.first) : 0;
      contents[node] = {is_bucket ? piece.before.particles + link.contents.first : first_child,
                        count};
    }
    if (!is_bucket) return;
    for (int k = link.contents.first + thread; k < link.contents.first + count;
         k += threads_per_node) {
      Quad<double> const body =
          message.narrow != nullptr ? as<double>(message.narrow[k]) : message.wide[k];
      int const particle = piece.before.particles + k;
      bodies[particle] = join(xyz(body) + shift, body.w);
      forest.particles[particle] = as<Real>(
          join((xyz(body) * forest.units.length - leading) - trailing, body.w * forest.units.mass));
      if (message.softenings == nullptr) continue;
      input_softenings[particle] = message.softenings[k];
      forest.softenings[particle] = static_cast<Real>(message.softenings[k] * forest.units.length);
    }
  }

  /// Buckets come first, and roots last.
  [[nodiscard]] INFALL_FUNCTION int node_at(Piece<Real> const& piece, int place) const {
    LetShape const shape = piece.shape();
    LetShape const before = piece.before;
    if (place < shape.roots) return forest.nodes - forest.roots + before.roots + place;
    if (place < shape.uppers)
      return forest.buckets + (before.uppers - before.roots) + (place - shape.roots);
    return before.buckets + (place - shape.uppers);
  }
};

}  // namespace

template <class Real>
Cells<Real> Forest<Real>::unpack(Exec const& exec, std::vector<Piece<Real>> pieces,
                                 Cells<Real> const& like, Triple<double> const* shifts) {
  LetShape total;
  for (Piece<Real>& piece : pieces) {
    LetShape const shape = piece.shape();
    // The near field finds a node's record by an int.
    if (std::int64_t{total.particles} + shape.particles > 2'000'000'000 ||
        std::int64_t{total.nodes()} + shape.nodes() > 200'000'000) {
      throw Error(
          "a rank's halo has passed 2^31 particles; use more ranks, or a larger --accuracy");
    }
    piece.first_task = total.nodes();
    piece.before = total;
    total = {total.roots + shape.roots, total.uppers + shape.uppers, total.buckets + shape.buckets,
             total.particles + shape.particles};
  }

  std::size_t const nodes = total.nodes();
  Cells<Real> forest = like;
  static_cast<Topology&>(forest) = {
      total.buckets, total.nodes(), contents_.reserve_with_headroom(nodes),
      nullptr,       nullptr,       total.roots};
  Quad<Real>* const quads = quads_.reserve_with_headroom(nodes * LetFormat<Real>(like).node_quads);
  forest.place_geometry(quads);
  forest.moments = quads + nodes * Cells<Real>::geometry_quads;
  forest.records = forest.moments + nodes * forest.moment_quads;
  forest.particles = offsets_.reserve_with_headroom(total.particles);
  forest.bodies.count = total.particles;
  forest.bodies.position_mass = QuadArray(bodies_.reserve_with_headroom(total.particles));
  if (like.bodies.softenings_differ()) {
    forest.softenings = softenings_.reserve_with_headroom(total.particles);
    forest.bodies.softenings = input_softenings_.reserve_with_headroom(total.particles);
  }
  for_each_index("infall::halo::unpack", exec, forest.nodes * threads_per_node,
                 Unpack<Real>{forest, pieces_.upload(exec, pieces), static_cast<int>(pieces.size()),
                              shifts, contents_.data(), bodies_.data(), input_softenings_.data()});
  return forest;
}

template class Forest<float>;
template class Forest<double>;

}  // namespace infall
