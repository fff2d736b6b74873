infall_host_sources(decomposition/splitters.cpp)
infall_device_sources(
  calibration.cpp domain.cpp domain_arrays.cpp domain_forces.cpp force_outlet.cpp periodic_box.cpp
  saved_domain.cpp solver.cpp
  decomposition/decomposition.cpp decomposition/homes.cpp decomposition/migration.cpp
  decomposition/permute.cpp
  halo/boundary_tree.cpp halo/forest.cpp halo/halo.cpp halo/let_builder.cpp
  subsystem/deal.cpp subsystem/ghosts.cpp subsystem/subsystem.cpp)
infall_lane_sources(halo/opening.cpp)
add_subdirectory(derivatives)
