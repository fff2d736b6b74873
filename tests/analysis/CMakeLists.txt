set(sources ${PROJECT_SOURCE_DIR}/tests/cli/cli_support.cpp cluster_test.cpp commands_test.cpp
            density_test.cpp groups_test.cpp pictures_test.cpp projection_test.cpp)
if(INFALL_MPI)
  list(APPEND sources ranks_test.cpp)
endif()
infall_add_test(NAME analysis_test SOURCES ${sources} DEVICE_SOURCES neighbour_test.cpp)
target_compile_definitions(analysis_test_host_objects PRIVATE INFALL_HAS_MPI=$<BOOL:${INFALL_MPI}>)

find_package(Python3 3.11 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME analysis_mass_function
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/mass_function_test.py)
  set_tests_properties(analysis_mass_function PROPERTIES
    ENVIRONMENT INFALL_PROGRAM=${PROJECT_BINARY_DIR}/infall)
endif()
