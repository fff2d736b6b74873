infall_host_sources(cosmological.cpp galaxy.cpp isolated.cpp start.cpp)
