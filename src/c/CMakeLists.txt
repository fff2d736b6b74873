infall_host_sources(named_options.cpp options.cpp simulation.cpp snapshot.cpp solver.cpp status.cpp)

# A compiled module suits one compiler only, so its source is installed with the headers.
if(CMAKE_Fortran_COMPILER_LOADED)
  add_library(infall_fortran STATIC EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/include/infall/infall.f90)
  add_library(infall::fortran ALIAS infall_fortran)
  # clang-tidy would try to read any exported command.
  set_target_properties(infall_fortran PROPERTIES
    Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(infall_fortran INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(infall_fortran PUBLIC infall::shared)
endif()
