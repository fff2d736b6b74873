infall_host_sources(density.cpp during_run.cpp groups.cpp snapshot.cpp spectrum.cpp)
