infall_device_sources(clusters.cpp hard_drift.cpp hybrid_scheme.cpp)
