# The examples are compiled in, since a GPU's test programs may run away from the sources.
set(entries "")
foreach(name cube300 galaxy king lambs_periodic lcdm pancake tidal_stream)
  set(path ${PROJECT_SOURCE_DIR}/examples/${name}.toml)
  file(READ ${path} text)
  string(APPEND entries "{\"${name}\", R\"toml(${text})toml\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()
file(CONFIGURE OUTPUT examples.inc CONTENT "@entries@" @ONLY)

infall_add_test(NAME dynamics_test SOURCES
  ${PROJECT_SOURCE_DIR}/tests/cli/cli_support.cpp
  blocks_test.cpp
  comoving_test.cpp
  defaults_test.cpp
  energy_test.cpp
  examples_test.cpp
  external_test.cpp
  following_test.cpp
  hermite_run_test.cpp
  hermite_test.cpp
  membership_test.cpp
  resume_test.cpp
  zeldovich_test.cpp)
target_include_directories(dynamics_test_host_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
if(INFALL_MPI)
  infall_add_test(NAME run_ranks_test SOURCES ${PROJECT_SOURCE_DIR}/tests/cli/cli_support.cpp ranks_test.cpp)
endif()

infall_add_test(NAME groups_test SOURCES ${PROJECT_SOURCE_DIR}/tests/cli/cli_support.cpp
                groups_test.cpp hybrid_test.cpp mergers_test.cpp)

infall_add_test(NAME columns_test SOURCES columns_test.cpp)
infall_add_mpi_tests(columns_test 3)

infall_add_test(NAME splitting_test SOURCES splitting_test.cpp)
infall_add_mpi_tests(splitting_test 3)

infall_add_test(NAME faults_test SOURCES ${PROJECT_SOURCE_DIR}/tests/cli/cli_support.cpp faults_test.cpp)
target_compile_definitions(faults_test_host_objects PRIVATE INFALL_HAS_MPI=$<BOOL:${INFALL_MPI}>)
