infall_host_sources(eisenstein_hu.cpp power_spectrum.cpp slab_transform.cpp zeldovich.cpp)
