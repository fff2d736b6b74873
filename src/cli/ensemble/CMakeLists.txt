infall_cli_sources(command.cpp outputs.cpp query.cpp)
