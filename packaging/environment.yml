# What Infall needs from conda-forge, for a machine without apt. docs/building.md has the other steps.
name: infall
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - patch
  - pkg-config
  # For the CPU. With a GPU, leave these two out and use the site's Kokkos.
  - kokkos>=4
  - kokkos-kernels
  - hdf5=*=nompi*
  - openmpi
  - libpng
  - zlib
  - cli11
  - eigen
  - fast_float
  - fmt
  - libhwy
  - nlohmann_json
  - tomlplusplus
  - xxhash
  - catch2
