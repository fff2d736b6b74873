infall_host_sources(kinds.cpp)
infall_device_sources(added_pulls.cpp callers_field.cpp dispersion.cpp given_field.cpp
                      host_fields.cpp moving_fields.cpp orbits.cpp spline.cpp)
