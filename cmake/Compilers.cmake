# How host and device files are compiled: the interface targets infall_host_options and
# infall_device_options, and infall_device_runtime, which a program with device code links.

find_program(INFALL_CCACHE ccache)
if(INFALL_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${INFALL_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${INFALL_CCACHE})
endif()

set(warnings -Wall -Wextra -Wshadow -Wnon-virtual-dtor -Wimplicit-fallthrough)
if(INFALL_WARNINGS_AS_ERRORS)
  list(APPEND warnings -Werror)
endif()

# g++ 12.2 miscompiles double(float(x)) to x when it vectorises two of them side by side. Which
# release ends that is not established, so this covers them all.
set(exact_rounding "")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(exact_rounding -fno-tree-slp-vectorize)
endif()

# Lets the library's functions be inlined into each other, though it may be a shared one.
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)

if(INFALL_SANITIZE)
  if(NOT INFALL_BACKEND STREQUAL "openmp")
    message(FATAL_ERROR "INFALL_SANITIZE needs the openmp back end. For CUDA, use compute-sanitizer.")
  endif()
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  # gfortran takes the passing on of an absent optional array for a load from null.
  add_compile_options(${sanitizers} $<$<COMPILE_LANGUAGE:Fortran>:-fno-sanitize=null>)
  add_link_options(${sanitizers})
  add_compile_definitions(INFALL_SANITIZE _GLIBCXX_ASSERTIONS KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK=)
endif()

add_library(infall_host_options INTERFACE)
target_include_directories(infall_host_options INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_options(infall_host_options INTERFACE ${warnings} -Wpedantic ${exact_rounding})
target_link_libraries(infall_host_options INTERFACE infall_host_libraries)

add_library(infall_device_runtime INTERFACE)
if(INFALL_KOKKOS_KERNELS)
  target_link_libraries(infall_device_runtime INTERFACE Kokkos::kokkoskernels)
endif()
target_link_libraries(infall_device_runtime INTERFACE Kokkos::kokkos)

add_library(infall_device_options INTERFACE)
target_include_directories(infall_device_options INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/backends
  ${PROJECT_SOURCE_DIR}/backends/${INFALL_BACKEND})
target_link_libraries(infall_device_options INTERFACE infall_device_runtime)

if(NOT INFALL_BACKEND STREQUAL "openmp")
  target_compile_definitions(infall_device_options INTERFACE INFALL_GPU_ARCH=${INFALL_GPU_ARCH})
endif()

if(INFALL_BACKEND STREQUAL "cuda")
  string(REPLACE "sm_" "" CMAKE_CUDA_ARCHITECTURES ${INFALL_GPU_ARCH})
  if(NOT CMAKE_CUDA_HOST_COMPILER)
    set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
  endif()
  if(NOT CMAKE_CUDA_RUNTIME_LIBRARY)
    set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  endif()
  enable_language(CUDA)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_STANDARD_REQUIRED ON)

  set(host_flags ${OpenMP_CXX_FLAGS} ${warnings} -Wno-unknown-pragmas ${exact_rounding})
  list(JOIN host_flags "," host_flags)
  target_compile_options(infall_device_options INTERFACE
    --extended-lambda --expt-relaxed-constexpr -ftz=true -Wext-lambda-captures-this
    -Xcompiler=${host_flags} $<$<BOOL:${INFALL_WARNINGS_AS_ERRORS}>:--Werror=all-warnings>)
  find_package(CUDAToolkit 12 REQUIRED)
  if(CMAKE_CUDA_RUNTIME_LIBRARY STREQUAL "Static")
    target_link_libraries(infall_device_runtime INTERFACE CUDA::cudart_static)
  else()
    target_link_libraries(infall_device_runtime INTERFACE CUDA::cudart)
  endif()
elseif(INFALL_BACKEND STREQUAL "hip")
  file(REAL_PATH ${INFALL_HIPCC} hipcc)
  cmake_path(GET hipcc PARENT_PATH hip_bin)
  find_library(INFALL_HIP_RUNTIME amdhip64 HINTS ${hip_bin}/../lib REQUIRED)
  find_path(INFALL_ROCPRIM_INCLUDE_DIR rocprim/rocprim.hpp HINTS ${hip_bin}/../include REQUIRED)
  target_include_directories(infall_device_options SYSTEM INTERFACE ${INFALL_ROCPRIM_INCLUDE_DIR})
  # Pairing floats, and holding constants in registers across whole loops, make the walk spill.
  target_compile_options(infall_device_options INTERFACE
    ${warnings} -fno-slp-vectorize "SHELL:-mllvm -disable-machine-licm")
  # Clang 21 stores half an address when a lambda captures a variable that is returned in place.
  target_compile_options(infall_device_options INTERFACE -fno-elide-constructors)
  target_link_libraries(infall_device_runtime INTERFACE ${INFALL_HIP_RUNTIME})
else()
  # Static dispatch needs only Highway's headers.
  find_path(INFALL_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
  target_include_directories(infall_device_options SYSTEM INTERFACE ${INFALL_HIGHWAY_INCLUDE_DIR})
  # Otherwise -march=x86-64-v3 or v4, which lack AES, would get no AVX code from Highway.
  target_compile_definitions(infall_device_options INTERFACE HWY_DISABLE_PCLMUL_AES)
  separate_arguments(cpu_flags NATIVE_COMMAND "${INFALL_CPU_FLAGS}")
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    # Highway 1.0 marks all its NEON functions as needing this, though none that is called here does.
    list(TRANSFORM cpu_flags APPEND +crypto REGEX "^-m(arch|cpu)=")
    list(TRANSFORM cpu_flags REPLACE "=native\\+crypto" "=native")
  endif()
  target_compile_options(infall_device_options INTERFACE
    ${warnings} ${cpu_flags} -ffp-contract=fast -fno-math-errno -Wno-psabi ${exact_rounding})
  if(INFALL_SANITIZE)
    # These keep every temporary of an unrolled kernel in memory, which takes hours to compile.
    target_compile_options(infall_device_options INTERFACE -fno-sanitize-address-use-after-scope
      -fno-sanitize=null,alignment,object-size,pointer-overflow,vptr)
  endif()
endif()

if(INFALL_BACKEND STREQUAL "openmp")
  message(STATUS "Infall: back end openmp, with ${INFALL_CPU_FLAGS}")
else()
  message(STATUS "Infall: back end ${INFALL_BACKEND}, for ${INFALL_GPU_ARCH}")
endif()

# An object library of files that use Kokkos. LANES, on openmp, emulates a warp of that width.
function(infall_add_device_objects target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" LANES SOURCES)
  add_library(${target} OBJECT ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE infall_device_options)
  if(INFALL_BACKEND STREQUAL "cuda")
    set_source_files_properties(${arg_SOURCES} PROPERTIES LANGUAGE CUDA)
  elseif(INFALL_BACKEND STREQUAL "hip")
    # CMake's HIP language does not find Debian's layout of ROCm.
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
      ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/replace_compiler ${CMAKE_CXX_COMPILER_LAUNCHER}
      ${INFALL_HIPCC} --)
  elseif(arg_LANES)
    target_compile_definitions(${target} PRIVATE INFALL_EMULATED_LANES=${arg_LANES})
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  else()
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
  endif()
endfunction()
