#pragma once

// What the two sixth-order interfaces have in common.

#include "grape/board.hpp"
#include "grape/devices.hpp"

namespace infall::grape::sixth {

struct State {
  Board board{hermite::Derivative::snap, hermite::Arithmetic::double_};
  std::vector<double> softenings2;  ///< Clients read them back, and no sum uses them.
};

inline State& state() { return Opened<State>::get("initialize"); }

inline void open(Devices const& devices) {
  devices.open();
  Opened<State>::open();
}

inline void set_source(int address, double const* pos, double const* vel, double const* acc,
                       double const* jrk, double const* snp, double const* crk, double mass,
                       double time, int id, double eps2) {
  auto& [board, softenings2] = state();
  board.set_source(
      address, {load(pos), load(vel), load(acc), load(jrk), load(snp), load(crk), time, mass, id});
  if (std::ssize(softenings2) <= address) softenings2.resize(address + 1);
  softenings2[address] = eps2;
}

}  // namespace infall::grape::sixth
