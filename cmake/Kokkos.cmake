# Provides Kokkos::kokkos and Kokkos::kokkoskernels for INFALL_BACKEND: those of a parent project,
# else an installed version 4 or 5, else a cached build of the distribution's source package.

option(INFALL_USE_INSTALLED_KOKKOS "Look for an installed Kokkos before building one" ON)
option(INFALL_KOKKOS_KERNELS "Build densities and sparse products, on Kokkos Kernels" ON)

if(TARGET Kokkos::kokkos)
  if(INFALL_KOKKOS_KERNELS AND NOT TARGET Kokkos::kokkoskernels)
    find_package(KokkosKernels CONFIG REQUIRED)
  endif()
  return()
endif()

# Otherwise Kokkos sends every file of the project through its own compiler.
set(Kokkos_LAUNCH_COMPILER OFF)

if(INFALL_USE_INSTALLED_KOKKOS)
  foreach(major 5 4)
    if(NOT TARGET Kokkos::kokkos)
      find_package(Kokkos ${major} CONFIG QUIET COMPONENTS separable_compilation)
    endif()
  endforeach()
endif()

if(TARGET Kokkos::kokkos)
  string(TOUPPER ${INFALL_BACKEND} wanted)
  set(default_device OPENMP)
  foreach(device CUDA HIP)
    if(device IN_LIST Kokkos_DEVICES)
      set(default_device ${device})
    endif()
  endforeach()
  if(NOT wanted IN_LIST Kokkos_DEVICES OR NOT wanted STREQUAL default_device)
    message(FATAL_ERROR "Infall needs Kokkos with ${wanted} as its default device, but "
      "${Kokkos_DIR} has ${Kokkos_DEVICES}. Name another installation in CMAKE_PREFIX_PATH, or set "
      "INFALL_USE_INSTALLED_KOKKOS=OFF.")
  endif()
  if(INFALL_KOKKOS_KERNELS)
    find_package(KokkosKernels CONFIG QUIET)
    if(NOT KokkosKernels_FOUND)
      message(FATAL_ERROR "There is no Kokkos Kernels for ${Kokkos_DIR}. Name it in "
        "CMAKE_PREFIX_PATH, or set INFALL_KOKKOS_KERNELS=OFF or INFALL_USE_INSTALLED_KOKKOS=OFF.")
    endif()
  endif()
  if(Kokkos_CUDA_ARCHITECTURES)
    set(INFALL_GPU_ARCH sm_${Kokkos_CUDA_ARCHITECTURES})
  elseif(Kokkos_HIP_ARCHITECTURES)
    set(INFALL_GPU_ARCH ${Kokkos_HIP_ARCHITECTURES})
  endif()
  if(INFALL_BACKEND STREQUAL "cuda")
    # This Kokkos needs the driver's library, which a login node may lack.
    set(infall_driver_link_option LINKER:--allow-shlib-undefined)
    add_link_options(${infall_driver_link_option})
  endif()
  if(infall_requested_arch AND NOT infall_requested_arch STREQUAL INFALL_GPU_ARCH)
    message(FATAL_ERROR "INFALL_GPU_ARCH is ${infall_requested_arch}, but ${Kokkos_DIR} is for "
      "${INFALL_GPU_ARCH}. Name another installation in CMAKE_PREFIX_PATH, or set "
      "INFALL_USE_INSTALLED_KOKKOS=OFF.")
  endif()
else()
  include(${CMAKE_CURRENT_LIST_DIR}/KokkosBuild.cmake)
  infall_build_kokkos(INFALL_BUILT_KOKKOS)
  set(Kokkos_DIR ${INFALL_BUILT_KOKKOS}/lib/cmake/Kokkos)
  set(KokkosKernels_DIR ${INFALL_BUILT_KOKKOS}/lib/cmake/KokkosKernels)
  find_package(Kokkos CONFIG REQUIRED QUIET COMPONENTS separable_compilation)
  find_package(KokkosKernels CONFIG REQUIRED QUIET)
  if(INFALL_BACKEND STREQUAL "cuda")
    # Without the shared runtime and driver, the program starts on any machine.
    set_property(TARGET Kokkos::CUDA PROPERTY INTERFACE_LINK_LIBRARIES "")
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  endif()
endif()

if(NOT INFALL_BACKEND STREQUAL "openmp")
  # These are for nvcc and hipcc. With no relocatable device code, the host compiler can link.
  set_property(TARGET Kokkos::kokkoscore PROPERTY INTERFACE_LINK_OPTIONS "")
endif()
if(TARGET hip::device)
  # From version 4.3 on, Kokkos brings this in through rocThrust. Its links are hipcc's options too.
  set_property(TARGET hip::device PROPERTY INTERFACE_LINK_LIBRARIES hip::host)
endif()
message(STATUS "Infall: Kokkos ${Kokkos_VERSION} from ${Kokkos_DIR}")
