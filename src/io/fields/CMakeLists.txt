infall_host_sources(milky_way.cpp path_table.cpp)
