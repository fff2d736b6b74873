infall_add_test(NAME tour_test SOURCES tour_test.cpp derivatives_test.cpp primitives_test.cpp ../solver/reference.cpp ../solver/sets.cpp)
