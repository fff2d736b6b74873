# infall_host_libraries: what plain C++ files may use. All but HDF5, MPI and OpenMP are used as headers
# alone, so a program can be carried to another machine.

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(HDF5 REQUIRED COMPONENTS C)
if(HDF5_VERSION AND HDF5_VERSION VERSION_LESS 1.10.2)
  message(FATAL_ERROR "Infall needs HDF5 1.10.2 or later, and found ${HDF5_VERSION}.")
endif()
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
# The package of toml++ links a shared library.
find_path(INFALL_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

add_library(infall_host_libraries INTERFACE)
target_include_directories(infall_host_libraries SYSTEM INTERFACE ${INFALL_TOML_INCLUDE_DIR})
target_link_libraries(infall_host_libraries INTERFACE
  OpenMP::OpenMP_CXX HDF5::HDF5 fmt::fmt-header-only nlohmann_json::nlohmann_json
  FastFloat::fast_float Eigen3::Eigen)

if(INFALL_MPI)
  find_package(MPI COMPONENTS C)
  if(NOT MPI_C_FOUND)
    message(FATAL_ERROR "MPI was not found. Install or load it, or set INFALL_MPI=OFF.")
  endif()
  string(TOUPPER ${INFALL_BACKEND} device)
  target_link_libraries(infall_host_libraries INTERFACE MPI::MPI_C)
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/core/ranks/communicator_mpi.cpp APPEND PROPERTY
               COMPILE_DEFINITIONS OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX INFALL_ASKS_FOR_${device})
endif()
