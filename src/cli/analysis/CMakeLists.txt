infall_cli_sources(density.cpp groups.cpp input.cpp measures.cpp plot.cpp)
