#pragma once

#include <optional>

#include "core/ranks/communicator.hpp"
#include "gravity/walk/remote_sources.hpp"

namespace infall {

/// Remote sources by the exchange of locally essential trees.
///
/// 1. All ranks share the top levels of their trees, which together are the top tree.
/// 2. Each tests every rank's top, at each periodic image, against its own targets. Where that is
///    not enough, it sends that rank a boundary tree of those targets, and so makes it a partner.
/// 3. Each cuts its tree back for each boundary tree, and for its own images, and sends the LETs.
template <class Real>
std::unique_ptr<RemoteSources<Real>> make_halo(Exec const& exec, Communicator const& ranks,
                                               std::optional<Box<double>> const& box);

}  // namespace infall
