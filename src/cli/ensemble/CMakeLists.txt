infall_cli_sources(command.cpp files.cpp outputs.cpp query.cpp)
