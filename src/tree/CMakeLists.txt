infall_device_sources(hierarchy.cpp ordering.cpp)
