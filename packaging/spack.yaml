# What Infall needs from Spack, for a machine without apt. docs/building.md has the other steps.
spack:
  specs:
    # Keep the line for your back end, and give your GPU's architecture.
    - "kokkos@4: +openmp +pic cxxstd=20"
    # - "kokkos@4: +openmp +pic cxxstd=20 +cuda +wrapper +cuda_lambda +cuda_constexpr cuda_arch=80"
    # - "kokkos@4: +serial +pic cxxstd=20 +rocm amdgpu_target=gfx90a"
    - kokkos-kernels
    # For AMD GPUs, add VkFFT's header to CMAKE_PREFIX_PATH. cuFFT comes with CUDA.
    - "cmake@3.25:"
    - ninja
    - mpi
    - hdf5 ~mpi
    - libpng
    - pkgconfig
    - cli11
    - eigen
    - fast-float
    - fmt
    - highway
    - nlohmann-json
    - tomlplusplus
    - xxhash
    - catch2
  concretizer:
    unify: true
  view: true
