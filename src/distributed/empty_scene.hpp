#pragma once

#include <string>

#include "core/label.hpp"
#include "distributed/halo/halo.hpp"
#include "gravity/scene.hpp"

namespace infall {

/// With a halo, if there are other ranks or a box.
inline Scene empty_scene(Exec const& exec, Communicator const& ranks,
                         std::optional<Box<double>> const& box) {
  Scene scene;
  scene.ranks = ranks;
  scene.box = box;
  if (box || ranks.size() > 1) {
    scene.remote_sources = {[=] { return make_halo<float>(exec, ranks, box); },
                            [=] { return make_halo<double>(exec, ranks, box); }};
  }
  return scene;
}

/// For messages about a scene's particles.
inline std::string describe(Label const& label) {
  return "id " + std::to_string(label.id) + " (row " + std::to_string(label.row + 1) + ")";
}

}  // namespace infall
