# infall_host_libraries: what plain C++ files may use. All but HDF5 and OpenMP are used as headers
# alone, so a program can be carried to another machine.

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
# Random123 has no CMake package, and that of toml++ links a shared library.
find_path(INFALL_RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(INFALL_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

add_library(infall_host_libraries INTERFACE)
target_include_directories(infall_host_libraries SYSTEM INTERFACE
  ${INFALL_RANDOM123_INCLUDE_DIR} ${INFALL_TOML_INCLUDE_DIR})
target_link_libraries(infall_host_libraries INTERFACE
  OpenMP::OpenMP_CXX HDF5::HDF5 fmt::fmt-header-only nlohmann_json::nlohmann_json
  FastFloat::fast_float)
