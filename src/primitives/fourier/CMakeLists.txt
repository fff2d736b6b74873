infall_device_sources(mesh_fft.cpp)
