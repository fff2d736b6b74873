# xxHash is used as a header alone.
find_path(INFALL_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(infall_host_libraries SYSTEM INTERFACE ${INFALL_XXHASH_INCLUDE_DIR})

infall_host_sources(checkpoint.cpp input_mark.cpp layout.cpp)
