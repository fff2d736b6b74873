# infall_add_test, and the Catch2 runner that every test program shares.

find_package(Catch2 CONFIG REQUIRED)

add_library(infall_test_options INTERFACE)
target_include_directories(infall_test_options INTERFACE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(infall_test_options INTERFACE Catch2::Catch2)

add_library(infall_test_main OBJECT ${PROJECT_SOURCE_DIR}/tests/main.cpp)
target_link_libraries(infall_test_main PRIVATE infall_test_options infall_host_options)
target_compile_options(infall_test_main PRIVATE -O0)

# Lets Open MPI start more ranks than there are cores, also as root in a container.
set(infall_mpi_test_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_mpi_yield_when_idle=1 INFALL_MPIEXEC=${MPIEXEC_EXECUTABLE})
if(INFALL_SANITIZE)
  # Open MPI does not free all that it allocates, so its ranks are not checked for leaks.
  list(APPEND infall_mpi_test_environment OMPI_MCA_mca_base_env_list=ASAN_OPTIONS=detect_leaks=0)
endif()

# Links the program `name` and registers it with CTest, its [data] cases apart if it has any.
function(infall_add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HOST_OBJECTS;LANES;HAS_DATA" DEVICE_SOURCES)
  set(library infall)
  if(arg_LANES)
    set(library infall_lanes${arg_LANES})
    if(NOT TARGET ${library})
      infall_add_library(${library} LANES ${arg_LANES})
    endif()
  endif()

  add_executable(${name} $<TARGET_OBJECTS:infall_test_main>)
  if(TARGET ${arg_HOST_OBJECTS})
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:${arg_HOST_OBJECTS}>)
  endif()
  if(arg_DEVICE_SOURCES)
    infall_add_device_objects(${name}_device_objects LANES ${arg_LANES} SOURCES ${arg_DEVICE_SOURCES})
    target_link_libraries(${name}_device_objects PRIVATE infall_test_options)
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:${name}_device_objects>)
  endif()
  target_link_libraries(${name} PRIVATE ${library} infall_test_options)
  set_target_properties(${name} PROPERTIES
    LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

  set(filter "~[data]")
  if(arg_LANES)
    string(APPEND filter "~[one-width]")
  endif()
  if(arg_LANES STREQUAL "32")
    string(APPEND filter "~[sweep]")
  endif()
  add_test(NAME ${name} COMMAND ${name} ${filter})
  set(tests ${name})
  if(arg_HAS_DATA AND NOT arg_LANES)
    add_test(NAME ${name}_data COMMAND sh -c
      "test -n \"$INFALL_TEST_DATA\" || { echo 'Skipped: INFALL_TEST_DATA names no folder of published snapshots' && exit 77; }; exec \"$0\" '[data]'" $<TARGET_FILE:${name}>)
    set_tests_properties(${name}_data PROPERTIES SKIP_RETURN_CODE 77 LABELS data)
    list(APPEND tests ${name}_data)
  endif()
  set_tests_properties(${tests} PROPERTIES ENVIRONMENT
    "INFALL_PROGRAM=${PROJECT_BINARY_DIR}/infall;${infall_mpi_test_environment}")
endfunction()

# infall_add_test(NAME name [SOURCES host.cpp...] [DEVICE_SOURCES kernel.cpp...] [ALL_LANE_WIDTHS])
# On openmp, ALL_LANE_WIDTHS adds name_lanes32 and name_lanes64, which emulate a GPU's warps. That is
# slow, so they leave out the cases tagged [data] or [one-width]. Those tagged [sweep] are emulated
# only at 64 lanes, since NVIDIA's GPUs run them at 32.
function(infall_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg ALL_LANE_WIDTHS NAME "SOURCES;DEVICE_SOURCES")
  if(arg_SOURCES)
    add_library(${arg_NAME}_host_objects OBJECT ${arg_SOURCES})
    target_link_libraries(${arg_NAME}_host_objects PRIVATE infall_test_options infall_host_options)
    set_target_properties(${arg_NAME}_host_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    # Optimising Catch2's macros further costs more in compiling than it saves in running.
    target_compile_options(${arg_NAME}_host_objects PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  endif()

  # Read from the sources, since a GPU's test programs may be built where they cannot run.
  set(has_data FALSE)
  foreach(source IN LISTS arg_SOURCES arg_DEVICE_SOURCES)
    file(STRINGS ${source} tagged_lines REGEX "\\[data\\]")
    if(tagged_lines)
      set(has_data TRUE)
    endif()
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  endforeach()

  set(common HOST_OBJECTS ${arg_NAME}_host_objects HAS_DATA ${has_data}
             DEVICE_SOURCES ${arg_DEVICE_SOURCES})
  infall_add_test_program(${arg_NAME} ${common})
  if(arg_ALL_LANE_WIDTHS AND INFALL_BACKEND STREQUAL "openmp")
    foreach(lanes 32 64)
      infall_add_test_program(${arg_NAME}_lanes${lanes} LANES ${lanes} ${common})
    endforeach()
  endif()
endfunction()

# infall_add_mpi_tests(program ranks...): runs a test program again on each number of ranks.
function(infall_add_mpi_tests name)
  if(NOT INFALL_MPI)
    return()
  endif()
  foreach(ranks IN LISTS ARGN)
    add_test(NAME ${name}_ranks${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
             ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${name}> "~[data]")
    set_tests_properties(${name}_ranks${ranks} PROPERTIES
      ENVIRONMENT "OMP_NUM_THREADS=1;${infall_mpi_test_environment}" PROCESSORS 2 TIMEOUT 900)
  endforeach()
endfunction()
