infall_cli_sources(binaries.cpp density.cpp groups.cpp input.cpp measures.cpp plot.cpp spectrum.cpp)
