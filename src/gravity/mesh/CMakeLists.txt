infall_host_sources(splitting.cpp)
infall_device_sources(cell_list.cpp census.cpp influence.cpp mesh_solver.cpp mesh_sum.cpp plan.cpp
  poisson.cpp slab.cpp)
infall_lane_sources(pairs/pairs.cpp transfer/transfer.cpp)
