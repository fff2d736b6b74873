#include "distributed/halo/halo.hpp"

#include "core/ranks/transit.hpp"
#include "core/region.hpp"
#include "distributed/halo/forest.hpp"
#include "distributed/halo/let_builder.hpp"
#include "gravity/periodic/images.hpp"

namespace infall {
namespace {

/// What every rank tells all others.
struct Summary {
  TreeTopShape tree_top;
  int boundary_nodes;
};

/// One image of a rank's tree that another needs more of.
struct Order {
  int rank;  ///< That wants it.
  int image;
};

template <class Real>
class Halo final : public RemoteSources<Real> {
 public:
  Halo(Exec const& exec, Communicator const& ranks, std::optional<Box<double>> const& box)
      : exec_(exec),
        ranks_(ranks),
        shifts_(box ? near_images(*box) : std::vector<Triple<double>>(1)),
        boundaries_(ranks),
        messages_(ranks) {
    device_shifts_.upload(exec, shifts_);
  }

  void request(Pass<Real> const& pass, Tree<Real> const& sources,
               Tree<Real> const& targets) override {
    Region const region("infall::halo::send");
    own_tree_ = sources.cells();
    boundary_ = boundary_builder_.draw(exec_, pass.walk, targets.levels());
    summaries_ = ranks_.gather(Summary{TreeTopShape(sources.levels()), boundary_.count});
    pieces_.clear();
    ordered_.assign(ranks_.size(), 0);
    std::vector<Order> orders;
    if (ranks_.size() > 1) {
      std::vector<TreeTop<Real>> const tree_tops = share_tree_tops(sources.levels());
      orders = ranks_.exchange(choose_orders(pass, tree_tops), ordered_);
    }
    send_messages(pass, sources.levels(), swap_boundaries(orders));
  }

  void advance() override { messages_.advance(); }

  Cells<Real> receive() override {
    Region const region("infall::halo::receive");
    messages_.finish(exec_);
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      if (arriving_[rank].roots > 0)
        pieces_.push_back({{format(), arriving_[rank], messages_.from(rank)}});
    }
    return forest_.unpack(exec_, pieces_, own_tree_, device_shifts_.data());
  }

  void finish(Exchange& report) override {
    boundaries_.drain();
    messages_.drain();
    report.top_bytes = top_bytes_;
    report.halo_bytes = 0;
    report.partners = 0;
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      if (ordered_[rank] == 0) continue;
      report.halo_bytes += format().bytes(arriving_[rank]);
      ++report.partners;
    }
  }

 private:
  [[nodiscard]] LetFormat<Real> format() const { return LetFormat<Real>(own_tree_); }

  [[nodiscard]] LetQuery<Real> query(BoundaryTree<Real> targets, int image, int rank) const {
    return {targets, shifts_[image] * own_tree_.units.length, image, rank};
  }

  std::vector<TreeTop<Real>> share_tree_tops(std::vector<Span> const& levels) {
    Transit::Sizes sizes;
    for (Summary const& summary : summaries_)
      sizes.push_back(format().bytes(summary.tree_top.message()));
    top_bytes_ = std::reduce(sizes.begin(), sizes.end());
    char* const top = top_.reserve_with_headroom(top_bytes_);
    pack_tree_top(exec_, own_tree_, levels,
                  {format(), summaries_[ranks_.rank()].tree_top.message(), top});
    std::vector<char> const own = top_.download(exec_, sizes[ranks_.rank()]);
    host_top_.resize(top_bytes_);
    ranks_.concatenate_bytes(own.data(), sizes, host_top_.data());
    copy_to_device(exec_, top, host_top_.data(), top_bytes_);

    std::vector<TreeTop<Real>> tree_tops;
    char const* next = top;
    for (int rank = 0; rank < ranks_.size(); next += sizes[rank++]) {
      TreeTopShape const shape = summaries_[rank].tree_top;
      tree_tops.push_back({{format(), shape.message(), next}, shape.nodes - shape.leaves});
    }
    return tree_tops;
  }

  /// Takes from the top tree what will do, and returns the orders for the rest, in rank order.
  std::vector<Order> choose_orders(Pass<Real> const& pass,
                                   std::vector<TreeTop<Real>> const& tree_tops) {
    std::vector<LetQuery<Real>> queries;
    int most_leaves = 0;
    for (int rank = 0; rank < ranks_.size() && boundary_.count > 0; ++rank) {
      if (rank == ranks_.rank() || summaries_[rank].tree_top.nodes == 0) continue;
      most_leaves = std::max(most_leaves, summaries_[rank].tree_top.leaves);
      for (int image = 0; image < std::ssize(shifts_); ++image)
        queries.push_back(query(boundary_, image, rank));
    }
    clear(exec_, needs_.reserve(queries.size()), queries.size());
    find_needs(exec_, pass, queries_.upload(exec_, queries), static_cast<int>(queries.size()),
               tree_tops_.upload(exec_, tree_tops), most_leaves, needs_.data());
    std::vector<Need> const needs = needs_.download(exec_, queries.size());

    std::vector<Order> orders;
    for (std::size_t k = 0; k < queries.size(); ++k) {
      LetQuery<Real> const& of = queries[k];
      if (needs[k].tree_top != 0 && needs[k].more != 0) {
        orders.push_back({ranks_.rank(), of.image});
        ++ordered_[of.rank];
      } else {
        pieces_.push_back({tree_tops[of.rank].message, of.image, needs[k].tree_top == 0});
      }
    }
    return orders;
  }

  /// Returns the queries of this rank's tree: those that were ordered, and its own of its images.
  std::vector<LetQuery<Real>> swap_boundaries(std::vector<Order> const& orders) {
    Transit::Sizes sent(ranks_.size());
    Transit::Sizes received(ranks_.size());
    for (int rank = 0; rank < ranks_.size(); ++rank)
      sent[rank] = ordered_[rank] > 0 ? boundary_.bytes() : 0;
    for (Order const order : orders) {
      received[order.rank] =
          BoundaryTree<Real>{nullptr, summaries_[order.rank].boundary_nodes}.bytes();
    }
    std::size_t const total = std::reduce(sent.begin(), sent.end());
    char* const copies = boundaries_.outgoing(total);
    for (std::size_t done = 0; done < total; done += boundary_.bytes()) {
      copy_on_device(exec_, copies + done, boundary_.nodes, boundary_.bytes());
    }
    boundaries_.start(exec_, sent, received);
    boundaries_.finish(exec_);

    std::vector<LetQuery<Real>> queries;
    for (auto const [rank, image] : orders) {
      auto const* const nodes = reinterpret_cast<BoundaryNode<Real> const*>(boundaries_.from(rank));
      queries.push_back(query({nodes, summaries_[rank].boundary_nodes}, image, rank));
    }
    for (int image = 1; image < std::ssize(shifts_) && boundary_.count > 0; ++image) {
      queries.push_back(query(boundary_, image, ranks_.rank()));
    }
    std::ranges::sort(queries, {},
                      [](LetQuery<Real> const& of) { return std::pair(of.rank, of.image); });
    return queries;
  }

  void send_messages(Pass<Real> const& pass, std::vector<Span> const& levels,
                     std::vector<LetQuery<Real>> const& queries) {
    // A library may move a large message only while its sender waits.
    boundaries_.drain();
    std::vector<LetShape> const leaving =
        let_builder_.prune(exec_, pass, levels, queries, ranks_.size());
    arriving_.assign(ranks_.size(), {});
    arriving_[ranks_.rank()] = leaving[ranks_.rank()];
    Communicator::Messages shapes(ranks_);
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      if (ordered_[rank] > 0) shapes.receive(rank, &arriving_[rank], sizeof(LetShape));
      if (rank != ranks_.rank() && leaving[rank].roots > 0)
        shapes.send(rank, &leaving[rank], sizeof(LetShape));
    }

    auto const sizes_of = [&](std::vector<LetShape> const& all) {
      Transit::Sizes sizes;
      for (LetShape const shape : all) sizes.push_back(format().bytes(shape));
      return sizes;
    };
    Transit::Sizes const sent = sizes_of(leaving);
    char const* next = messages_.outgoing(std::reduce(sent.begin(), sent.end()));
    std::vector<LetMessage<Real>> messages;
    for (int rank = 0; rank < ranks_.size(); next += sent[rank++])
      messages.emplace_back(format(), leaving[rank], next);
    let_builder_.pack(exec_, own_tree_, messages);
    shapes.wait();
    messages_.start(exec_, sent, sizes_of(arriving_));
    // A CPU cannot both walk and move them, and its partners would have to wait for its walk.
    if constexpr (device_is_host) {
      messages_.finish(exec_);
      messages_.drain();
    }
  }

  Exec exec_;
  Communicator ranks_;
  std::vector<Triple<double>> shifts_;
  Buffer<Triple<double>> device_shifts_{"infall::halo::shifts"};

  // Of the exchange under way.
  Cells<Real> own_tree_;
  BoundaryTree<Real> boundary_;
  std::vector<Summary> summaries_;
  std::vector<std::uint64_t> ordered_;  ///< How many images from each rank.
  std::vector<LetShape> arriving_;
  std::vector<Piece<Real>> pieces_;
  std::size_t top_bytes_ = 0;

  BoundaryTreeBuilder<Real> boundary_builder_;
  LetBuilder<Real> let_builder_;
  Forest<Real> forest_;
  Transit boundaries_;
  Transit messages_;
  std::vector<char> host_top_;
  Buffer<char> top_{"infall::halo::top"};
  Buffer<TreeTop<Real>> tree_tops_{"infall::halo::top"};
  Buffer<LetQuery<Real>> queries_{"infall::halo::queries"};
  Buffer<Need> needs_{"infall::halo::needs"};
};

}  // namespace

template <class Real>
std::unique_ptr<RemoteSources<Real>> make_halo(Exec const& exec, Communicator const& ranks,
                                               std::optional<Box<double>> const& box) {
  return std::make_unique<Halo<Real>>(exec, ranks, box);
}

template std::unique_ptr<RemoteSources<float>> make_halo(Exec const&, Communicator const&,
                                                         std::optional<Box<double>> const&);
template std::unique_ptr<RemoteSources<double>> make_halo(Exec const&, Communicator const&,
                                                          std::optional<Box<double>> const&);

}  // namespace infall
