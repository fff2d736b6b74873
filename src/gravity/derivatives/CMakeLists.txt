infall_device_sources(derivative_walk.cpp gradient_solver.cpp tide_solver.cpp)
infall_lane_sources(
  instances/float_newtonian.cpp instances/float_softened.cpp instances/double_softened.cpp)
