infall_host_sources(cosmological.cpp isolated.cpp start.cpp)
