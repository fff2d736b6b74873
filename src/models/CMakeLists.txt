infall_host_sources(disc.cpp merger.cpp model.cpp sphere.cpp)
