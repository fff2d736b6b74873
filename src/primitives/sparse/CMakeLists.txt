# A translation unit of its own, because Kokkos Kernels is slow to compile.
if(INFALL_KOKKOS_KERNELS)
  infall_device_sources(product.cpp)
else()
  infall_host_sources(absent.cpp)
endif()
