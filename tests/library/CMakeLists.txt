set(reference ../solver/reference.cpp ../solver/sets.cpp)

infall_add_test(NAME library_test
  SOURCES arrays_test.cpp c_test.cpp lifetime_test.cpp run_test.cpp snapshot_test.cpp ${reference})
infall_add_mpi_tests(library_test 3)

infall_add_test(NAME hosted_test SOURCES hosted_test.cpp ${reference} DEVICE_SOURCES kokkos_host.cpp)
if(INFALL_MPI)
  target_compile_definitions(hosted_test_host_objects PRIVATE
    INFALL_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
if(INFALL_SANITIZE)
  # It starts MPI even on one rank.
  set_property(TEST hosted_test APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endif()
infall_add_mpi_tests(hosted_test 5)

if(NOT INFALL_BACKEND STREQUAL "openmp")
  add_test(NAME absent_gpu_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/absent_gpu_test.sh
           $<TARGET_FILE:infall_program> $<TARGET_FILE:example_c>)
endif()

function(infall_test_example name expected)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

infall_test_example(example_cpp "energy -0\\.(59|60).*energy error (0\\.000[0-9]+|[0-9.]+e-[0-9]+)\n$")
infall_test_example(example_c "phi -1\\.1000\n.*phi -1\\.1111\n.*phi -0\\.2111\n$")

if(TARGET infall::fortran)
  infall_test_example(example_fortran "start  0\\.5000 -0\\.5000\n.*end  0\\.5000 -0\\.5000\n$")
  add_executable(fortran_test fortran_test.f90)
  target_link_libraries(fortran_test PRIVATE infall::fortran)
  set_target_properties(fortran_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME fortran_test COMMAND fortran_test)
endif()
