infall_host_sources(particles.cpp version.cpp)
infall_device_sources(bandwidth.cpp buffer.cpp runtime.cpp)
infall_lane_sources(hardware.cpp)
