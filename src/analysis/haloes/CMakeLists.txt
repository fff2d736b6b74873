infall_device_sources(batch.cpp friends.cpp groups.cpp profile.cpp spheres.cpp unbinding.cpp)
