# With INFALL_FUZZ this folder is the whole build: the readers, with no Kokkos and no MPI.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "INFALL_FUZZ needs libFuzzer. Set CMAKE_CXX_COMPILER to clang++.")
endif()

set(INFALL_MPI OFF)
set(source ${PROJECT_SOURCE_DIR}/src)
include(${PROJECT_SOURCE_DIR}/cmake/HostLibraries.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Targets.cmake)

add_subdirectory(${source}/io io)
foreach(file setup/ensemble/generator setup/values/external_text setup/values/quantity setup/suggest
             core/ranks/communicator core/ranks/communicator_alone core/arrays/particles core/version
             ensemble/elements)
  infall_host_sources(${source}/${file}.cpp)
endforeach()
get_property(host_sources GLOBAL PROPERTY infall_host_sources)
# The public interface to the readers needs the solver.
list(REMOVE_ITEM host_sources ${source}/io/library.cpp)
infall_define_version()
infall_group_by_folder(host_sources)

add_executable(fuzz_readers readers.cpp ${host_sources})
target_include_directories(fuzz_readers PRIVATE ${PROJECT_SOURCE_DIR}/include ${source})
target_link_libraries(fuzz_readers PRIVATE infall_host_libraries)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_readers PRIVATE ${sanitizers} -O1 -gline-tables-only -UNDEBUG)
target_compile_definitions(fuzz_readers PRIVATE _GLIBCXX_ASSERTIONS)
target_link_options(fuzz_readers PRIVATE ${sanitizers})
set_target_properties(fuzz_readers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
