infall_device_sources(plans.cpp)
