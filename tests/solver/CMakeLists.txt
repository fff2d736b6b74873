infall_add_test(NAME solver_test ALL_LANE_WIDTHS
  SOURCES awkward_test.cpp cancelling_test.cpp derivative_sum_test.cpp derivatives_test.cpp
          ewald_reference.cpp mesh_test.cpp methods_test.cpp periodic_test.cpp promise_test.cpp reference.cpp
          sets.cpp simulation_test.cpp)
infall_add_test(NAME structure_test DEVICE_SOURCES structure_test.cpp)
