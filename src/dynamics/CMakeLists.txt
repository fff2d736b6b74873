infall_device_sources(leapfrog.cpp simulation.cpp)
