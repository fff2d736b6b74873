infall_add_test(NAME models_test SOURCES cluster_test.cpp models_test.cpp spectrum_test.cpp)
target_compile_definitions(models_test_host_objects PRIVATE INFALL_TESTS_RANKS=$<BOOL:${INFALL_MPI}>)
