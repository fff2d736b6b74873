infall_add_test(NAME io_test SOURCES
  binary_test.cpp
  hdf5_test.cpp
  real_files_test.cpp
  table_test.cpp)
