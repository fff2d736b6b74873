infall_device_sources(compact.cpp device_array.cpp plans.cpp random.cpp scan.cpp sort.cpp
                      sparse_matrix.cpp)
# In a folder, and so a translation unit, of its own, because Kokkos Kernels is slow to compile.
if(INFALL_KOKKOS_KERNELS)
  infall_device_sources(sparse/product.cpp)
else()
  infall_host_sources(sparse/absent.cpp)
endif()
