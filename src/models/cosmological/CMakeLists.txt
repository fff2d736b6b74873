infall_host_sources(eisenstein_hu.cpp lattice.cpp power_spectrum.cpp)
infall_device_sources(perturbations.cpp)
