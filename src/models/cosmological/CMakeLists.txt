infall_host_sources(power_spectrum.cpp slab_transform.cpp zeldovich.cpp)
