# The package `infall`: python/infall with this module and the program, ready to import from python/
# in the build folder.

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

function(infall_has_numpy result python)
  execute_process(COMMAND ${python} -c "import numpy, tomllib" RESULT_VARIABLE status
                  OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

set(need "")
if(SKBUILD)
  set(need REQUIRED)
elseif(NOT Python_EXECUTABLE)
  # The module serves one version of Python, so it is built for the first that can use it.
  find_program(INFALL_PYTHON_WITH_NUMPY python3 VALIDATOR infall_has_numpy)
  if(INFALL_PYTHON_WITH_NUMPY)
    set(Python_EXECUTABLE ${INFALL_PYTHON_WITH_NUMPY} CACHE FILEPATH "The package's Python" FORCE)
  endif()
endif()
find_package(Python 3.11 ${need} COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(STATUS "Infall: no Python package, for want of Python 3.11 or later with its headers")
  return()
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE own_nanobind OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 3.1 CONFIG QUIET ${need} HINTS ${own_nanobind})
if(NOT nanobind_FOUND)
  message(STATUS "Infall: no Python package, for want of nanobind 3.1 or later. Install it with "
                 "`${Python_EXECUTABLE} -m pip install nanobind`, or name it in nanobind_ROOT")
  return()
endif()

# The first file includes Python.h, which must precede all other headers.
nanobind_add_module(infall_python NOMINSIZE NOSTRIP PROTECT_STACK NB_SUPPRESS_WARNINGS NB_DOMAIN infall
  module.cpp
  analysis.cpp
  arrays.cpp
  cluster.cpp
  convert.cpp
  ensemble.cpp
  keywords.cpp
  library.cpp
  run.cpp
  simulation.cpp
  snapshots.cpp
  solver.cpp)
# Neither the module nor nanobind's own library has inner loops, so both are built for a short wait.
get_property(nanobind_library TARGET infall_python PROPERTY LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
set_target_properties(${nanobind_library} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
foreach(target infall_python ${nanobind_library})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endforeach()

set(package ${PROJECT_BINARY_DIR}/python/infall)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(infall_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
  LINK_DEPENDS ${exports} INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_definitions(infall_python PRIVATE INFALL_BACKEND="${INFALL_BACKEND}")
target_link_libraries(infall_python PRIVATE infall infall_host_options)
target_link_options(infall_python PRIVATE LINKER:--version-script=${exports})
# `python -m infall` starts the program.
add_dependencies(infall_python infall_program)

if(SKBUILD)
  install(TARGETS infall_python DESTINATION infall COMPONENT python)
  install(TARGETS infall_program DESTINATION infall/bin COMPONENT python)
  return()
endif()
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/infall ${package}/bin/infall SYMBOLIC)
file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/infall/*.*)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
