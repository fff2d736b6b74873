infall_add_test(NAME io_test SOURCES
  binary_test.cpp
  conventions_test.cpp
  damage_test.cpp
  hdf5_test.cpp
  real_files_test.cpp
  starts_test.cpp
  table_physics_test.cpp
  table_test.cpp)
target_compile_definitions(io_test_host_objects PRIVATE INFALL_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")

infall_add_test(NAME io_shares_test SOURCES shares_test.cpp)
if(INFALL_MPI)
  foreach(ranks 2 3 7)
    add_test(NAME io_shares_test_on_${ranks}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:io_shares_test>)
    set_tests_properties(io_shares_test_on_${ranks} PROPERTIES
      ENVIRONMENT "${infall_mpi_test_environment}" TIMEOUT 300)
  endforeach()
endif()

# INFALL_CLIENTS_PYTHON names a Python that has pynbody and yt, as .ci/run makes one.
add_test(NAME io_clients_test COMMAND sh -c
  "test -n \"$INFALL_CLIENTS_PYTHON\" || { echo 'Skipped: INFALL_CLIENTS_PYTHON names no Python with pynbody and yt' && exit 77; }; exec \"$INFALL_CLIENTS_PYTHON\" \"$0\""
  ${CMAKE_CURRENT_SOURCE_DIR}/clients_test.py)
set_tests_properties(io_clients_test PROPERTIES
  SKIP_RETURN_CODE 77 ENVIRONMENT INFALL_PROGRAM=${PROJECT_BINARY_DIR}/infall)

add_executable(read_file ${PROJECT_SOURCE_DIR}/perf/read_file.cpp)
target_link_libraries(read_file PRIVATE infall infall_host_options)
set_target_properties(read_file PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
