infall_add_test(NAME cli_test SOURCES
  bench_test.cpp
  cli_support.cpp
  convert_test.cpp
  damaged_input_test.cpp
  forces_test.cpp
  nothing_lost_test.cpp
  released_test.cpp
  run_test.cpp
  selftest_test.cpp
  time_left_test.cpp
  usage_test.cpp)

# The program with one kernel replaced by a wrong one, which its self-test must find.
infall_add_device_objects(broken_kernel SOURCES broken_kernel.cpp)
add_executable(broken_program ${PROJECT_SOURCE_DIR}/src/cli/entry_point.cpp $<TARGET_OBJECTS:broken_kernel>)
target_link_libraries(broken_program PRIVATE infall_cli_objects infall infall_host_options)
set_target_properties(broken_program PROPERTIES
  LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(cli_test broken_program)
target_compile_definitions(cli_test_host_objects PRIVATE INFALL_HAS_MPI=$<BOOL:${INFALL_MPI}>)

if(INFALL_MPI)
  infall_add_test(NAME cli_ranks_test SOURCES cli_support.cpp ranks_test.cpp)
endif()
