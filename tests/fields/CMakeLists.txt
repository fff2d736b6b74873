infall_add_test(NAME fields_test SOURCES ${PROJECT_SOURCE_DIR}/tests/cli/cli_support.cpp
                galaxies_test.cpp galpy_test.cpp moving_test.cpp units_test.cpp)
target_compile_definitions(fields_test_host_objects PRIVATE INFALL_HAS_MPI=$<BOOL:${INFALL_MPI}>)
