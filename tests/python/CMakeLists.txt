if(NOT TARGET infall_python)
  return()
endif()

get_directory_property(python DIRECTORY ${PROJECT_SOURCE_DIR}/src/python DEFINITION Python_EXECUTABLE)
set(has_numpy TRUE)
infall_has_numpy(has_numpy ${python})
if(NOT has_numpy)
  message(STATUS "Infall: the Python package will not be tested, for want of NumPy")
  return()
endif()

add_executable(c_client c_client.c)
target_link_libraries(c_client PRIVATE infall::shared)
set_property(TARGET c_client PROPERTY RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

set(sanitizer_environment "")
if(INFALL_SANITIZE)
  # The sanitizer's runtime must be loaded first, and find the C++ one. Python itself leaks.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(sanitizer_environment LD_PRELOAD=${runtime}:libstdc++.so.6 ASAN_OPTIONS=detect_leaks=0)
endif()

# INFALL_CLIENTS_PYTHON, if set when the tests run, names one of the same version with pynbody too.
function(infall_add_python_test name script)
  add_test(NAME python_${name} COMMAND ${ARGN} sh -c
    "exec \"\${INFALL_CLIENTS_PYTHON:-$0}\" \"$1\"" ${python} ${script})
  set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python MPLBACKEND=Agg
                  INFALL_C_CLIENT=$<TARGET_FILE:c_client>
                  INFALL_PROGRAM=${PROJECT_BINARY_DIR}/infall ${infall_mpi_test_environment}
                  ${sanitizer_environment})
  set_tests_properties(python_${name} PROPERTIES
    ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

foreach(name cluster cosmology dlpack ensemble files forces front_ends galactic haloes jax lifetime
             options plot pynbody run simulation tides torch)
  infall_add_python_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
endforeach()
infall_add_python_test(example ${PROJECT_SOURCE_DIR}/examples/cluster.py)
infall_add_python_test(fit_orbit ${PROJECT_SOURCE_DIR}/examples/fit_orbit.py)
if(INFALL_MPI)
  set_property(TEST python_tides APPEND PROPERTY ENVIRONMENT
    "INFALL_MPIEXEC=${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}")
  infall_add_python_test(ranks ${CMAKE_CURRENT_SOURCE_DIR}/ranks_test.py
    ${CMAKE_COMMAND} -E env OMP_NUM_THREADS=1 ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3)
endif()
