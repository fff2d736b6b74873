infall_add_test(NAME models_test SOURCES models_test.cpp)
