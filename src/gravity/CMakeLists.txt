infall_host_sources(
  options.cpp
  accuracy/percentiles.cpp accuracy/tolerance_search.cpp
  periodic/lattice_sum.cpp
  walk/walk_settings.cpp)
infall_device_sources(
  device_particles.cpp field_store.cpp gravity.cpp intake.cpp tree_solver.cpp
  accuracy/audit.cpp accuracy/check.cpp accuracy/error_scale.cpp
  cells/tree.cpp cells/weights.cpp
  direct/direct_solver.cpp direct/reference_solver.cpp
  periodic/ewald.cpp
  walk/dynamical_rate.cpp walk/walker.cpp)
infall_lane_sources(
  cells/cells.cpp cells/upward.cpp direct/direct.cpp direct/reference_sum.cpp
  periodic/far_images.cpp)
foreach(stage far near)
  foreach(instance float_newtonian float_softened double_newtonian double_softened)
    infall_lane_sources(walk/instances/${stage}_${instance}.cpp)
  endforeach()
endforeach()
add_subdirectory(derivatives)
add_subdirectory(mesh)
