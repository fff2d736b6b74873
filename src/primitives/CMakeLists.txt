infall_device_sources(compact.cpp device_array.cpp plans.cpp random.cpp scan.cpp sort.cpp
                      sparse_matrix.cpp)
add_subdirectory(fourier)
add_subdirectory(sparse)
