infall_host_sources(elements.cpp ensemble.cpp hierarchy.cpp measures.cpp members.cpp
                    record_keeper.cpp upgrade.cpp validate.cpp)
infall_device_sources(kernels/device_systems.cpp)
