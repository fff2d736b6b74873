#pragma once

#include <functional>
#include <memory>

#include "gravity/cells/tree.hpp"
#include "gravity/walk/walk.hpp"

namespace infall {

/// The sources beyond a rank's own tree: other ranks' particles, and periodic images. They come as
/// a forest, cut back to what one pass needs, which the walk takes as it takes any tree.
template <class Real>
class RemoteSources {
 public:
  RemoteSources() = default;
  RemoteSources(RemoteSources const&) = delete;
  RemoteSources& operator=(RemoteSources const&) = delete;
  virtual ~RemoteSources() = default;

  /// Collective. Starts the messages that bring what the pass needs.
  virtual void request(Pass<Real> const& pass, Tree<Real> const& sources,
                       Tree<Real> const& targets) = 0;
  /// Moves them along, without waiting.
  virtual void advance() = 0;
  /// Must follow each request. The forest may have no nodes.
  virtual Cells<Real> receive() = 0;
  /// Waits until the other ranks have what they asked for, and gives the sizes of the exchange.
  virtual void finish(Exchange& report) = 0;
};

template <class Real>
using RemoteSourcesMaker = std::function<std::unique_ptr<RemoteSources<Real>>()>;

}  // namespace infall
