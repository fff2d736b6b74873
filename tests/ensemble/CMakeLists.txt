infall_add_test(NAME ensemble_test SOURCES
  ${PROJECT_SOURCE_DIR}/tests/cli/cli_support.cpp
  command_test.cpp
  events_test.cpp
  hierarchies_test.cpp
  integrators_test.cpp
  mergers_test.cpp
  outputs_test.cpp)
target_compile_definitions(ensemble_test_host_objects PRIVATE INFALL_HAS_MPI=$<BOOL:${INFALL_MPI}>)

# INFALL_CLIENTS_PYTHON names a Python that has REBOUND, as .ci/run makes one.
add_test(NAME ensemble_clients_test COMMAND sh -c
  "test -n \"$INFALL_CLIENTS_PYTHON\" || { echo 'Skipped: INFALL_CLIENTS_PYTHON names no Python with REBOUND' && exit 77; }; exec \"$INFALL_CLIENTS_PYTHON\" \"$0\""
  ${CMAKE_CURRENT_SOURCE_DIR}/clients_test.py)
set_tests_properties(ensemble_clients_test PROPERTIES
  SKIP_RETURN_CODE 77 ENVIRONMENT INFALL_PROGRAM=${PROJECT_BINARY_DIR}/infall)

infall_add_test(NAME regularised_test SOURCES regularised_test.cpp)
