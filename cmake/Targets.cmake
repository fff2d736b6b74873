# The functions by which each source folder lists its files, and the targets made from those lists.

function(infall_list_sources kind)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    set_property(GLOBAL APPEND PROPERTY infall_${kind}_sources ${source})
    set_property(GLOBAL PROPERTY infall_folder_of_${source} ${CMAKE_CURRENT_SOURCE_DIR})
  endforeach()
endfunction()

# Library files in plain C++.
function(infall_host_sources)
  infall_list_sources(host ${ARGN})
endfunction()

# Library files that use Kokkos.
function(infall_device_sources)
  infall_list_sources(device ${ARGN})
endfunction()

# Library files that use Kokkos and depend on the lane width. Tests compile them for each width.
function(infall_lane_sources)
  infall_list_sources(lane ${ARGN})
endfunction()

# Files of the program.
function(infall_cli_sources)
  infall_list_sources(cli ${ARGN})
endfunction()

# A static library of the shared objects and its own lane objects, LANES wide if that is given.
function(infall_add_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" LANES "")
  get_property(lane_sources GLOBAL PROPERTY infall_lane_sources)
  infall_add_device_objects(${target}_lane_objects LANES ${arg_LANES} SOURCES ${lane_sources})
  add_library(${target} STATIC)
  foreach(objects infall_host_objects infall_device_objects ${target}_lane_objects)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
  set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PRIVATE infall_device_runtime infall_host_libraries)
  if(arg_LANES)
    set_target_properties(${target} ${target}_lane_objects PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# Only version.cpp sees these, so a commit recompiles nothing else.
function(infall_define_version)
  set(commit unknown)
  if(EXISTS ${PROJECT_SOURCE_DIR}/.git)
    execute_process(COMMAND git rev-parse --short=12 HEAD WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                    OUTPUT_VARIABLE head OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    execute_process(COMMAND git rev-parse --path-format=absolute --git-path logs/HEAD
                    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                    OUTPUT_VARIABLE head_log OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(head)
      set(commit ${head})
    endif()
    if(EXISTS "${head_log}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${head_log})
    endif()
  endif()
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/core/version.cpp APPEND PROPERTY COMPILE_DEFINITIONS
               INFALL_VERSION="${PROJECT_VERSION}" INFALL_COMMIT="${commit}")
endfunction()

# Parsing Kokkos and the header-only libraries takes longer than most files do, so those that one
# CMakeLists.txt lists share a translation unit. Replaces the list `variable` by such units. CMake's
# own unity builds leave out CUDA.
function(infall_group_by_folder variable)
  set(units "")
  foreach(source IN LISTS ${variable})
    get_property(has_own_flags SOURCE ${source} PROPERTY COMPILE_DEFINITIONS SET)
    if(has_own_flags)
      list(APPEND units ${source})
      continue()
    endif()
    get_property(folder GLOBAL PROPERTY infall_folder_of_${source})
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    list(APPEND groups ${group})
    # A relative path lets ccache serve other checkouts.
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/src)
    string(APPEND text_${group} "#include \"${source}\"\n")
  endforeach()
  list(REMOVE_DUPLICATES groups)
  foreach(group IN LISTS groups)
    set(unit ${PROJECT_BINARY_DIR}/${variable}/${group}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "${text_${group}}")
    list(APPEND units ${unit})
  endforeach()
  set(${variable} ${units} PARENT_SCOPE)
endfunction()

# Makes the library `infall` and the program `infall_program`, once every folder has been added.
function(infall_add_library_and_program)
  foreach(kind host device cli)
    get_property(${kind}_sources GLOBAL PROPERTY infall_${kind}_sources)
  endforeach()

  infall_define_version()
  infall_group_by_folder(host_sources)
  infall_group_by_folder(device_sources)
  add_library(infall_host_objects OBJECT ${host_sources})
  target_link_libraries(infall_host_objects PRIVATE infall_host_options)
  target_compile_options(infall_host_objects PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
  infall_add_device_objects(infall_device_objects SOURCES ${device_sources})
  infall_add_library(infall)
  add_library(infall::infall ALIAS infall)

  # The same objects with Kokkos inside, for programs that are linked without CMake's help.
  add_library(infall_shared SHARED)
  foreach(objects infall_host_objects infall_device_objects infall_lane_objects)
    target_sources(infall_shared PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
  set_target_properties(infall_shared PROPERTIES
    LINKER_LANGUAGE CXX OUTPUT_NAME infall VERSION ${PROJECT_VERSION} SOVERSION 0)
  target_include_directories(infall_shared PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(infall_shared PRIVATE infall_device_runtime infall_host_libraries)
  target_link_options(infall_shared INTERFACE ${infall_driver_link_option})
  add_library(infall::shared ALIAS infall_shared)

  add_library(infall_cli_objects OBJECT ${cli_sources})
  set_target_properties(infall_cli_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(infall_cli_objects PRIVATE infall_host_options CLI11::CLI11)
  # The command line has no inner loops, and its libraries are slow to optimise.
  target_compile_options(infall_cli_objects PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)

  add_executable(infall_program ${PROJECT_SOURCE_DIR}/src/cli/entry_point.cpp)
  set_property(TARGET infall_program PROPERTY OUTPUT_NAME infall)
  target_link_libraries(infall_program PRIVATE infall_cli_objects infall infall_host_options)
endfunction()
