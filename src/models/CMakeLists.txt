infall_host_sources(benchmark_sets.cpp binaries.cpp disc.cpp galaxy.cpp king.cpp kroupa.cpp
                    merger.cpp model.cpp sphere.cpp spheroid.cpp)
add_subdirectory(cosmological)
