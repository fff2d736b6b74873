infall_host_sources(background.cpp membership.cpp method.cpp options.cpp leapfrog/split_plan.cpp)
infall_device_sources(
  energy_balance.cpp simulation.cpp
  hermite/blocks.cpp hermite/cluster.cpp hermite/hermite_scheme.cpp hermite/loans.cpp
  hermite/groups/groups.cpp hermite/groups/real_stars.cpp hermite/groups/regrouping.cpp
  hermite/groups/upkeep.cpp
  hermite/sum/derivative_sum.cpp hermite/sum/neighbour_lists.cpp hermite/sum/summation.cpp
  leapfrog/escapers.cpp leapfrog/fast_system.cpp leapfrog/leapfrog.cpp leapfrog/leapfrog_scheme.cpp
  leapfrog/pace.cpp leapfrog/rungs.cpp leapfrog/system.cpp leapfrog/turn.cpp)
infall_lane_sources(hermite/sum/device_sum.cpp leapfrog/neighbourhoods.cpp)
add_subdirectory(fields)
add_subdirectory(hybrid)
