infall_device_sources(${INFALL_BACKEND}/vendor.cpp)
