infall_host_sources(external_text.cpp in_force.cpp quantity.cpp)
