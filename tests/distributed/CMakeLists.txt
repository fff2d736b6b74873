infall_add_test(NAME distributed_test
  SOURCES communicator_test.cpp forces_test.cpp membership_test.cpp ../solver/derivative_sum_test.cpp
          ../solver/ewald_reference.cpp ../solver/reference.cpp ../solver/sets.cpp
  DEVICE_SOURCES domain_test.cpp mesh_domain_test.cpp)
infall_add_mpi_tests(distributed_test 2 3 7)
