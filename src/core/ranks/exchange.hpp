#pragma once

#include "core/parallel.hpp"
#include "core/ranks/transit.hpp"

namespace infall {

/// Calls `pack(rank, room)` to fill the `sent` bytes for each rank, and then `unpack(rank, bytes)`
/// with what each has sent. All are on the device.
template <class Pack, class Unpack>
void exchange_with_all(Exec const& exec, Transit& transit, Transit::Sizes const& sent,
                       Transit::Sizes const& received, Pack const& pack, Unpack const& unpack) {
  char* room = transit.outgoing(std::reduce(sent.begin(), sent.end()));
  for (int rank = 0; rank < std::ssize(sent); room += sent[rank++]) pack(rank, room);
  transit.start(exec, sent, received);
  transit.finish(exec);
  for (int rank = 0; rank < std::ssize(sent); ++rank) unpack(rank, transit.from(rank));
  transit.drain();
}

/// A rank's share of so many planes or rows of a mesh.
inline Span share_of_mesh(int count, int rank, Communicator const& ranks) {
  return part_of(count, rank, ranks.size());
}

}  // namespace infall
