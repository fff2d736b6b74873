if(INFALL_BACKEND STREQUAL "openmp")
  return()
endif()

# Holds the compiled kernels against their GPU. It links none of them, and needs no GPU.
add_executable(kernel_fit_test fit_test.cpp $<TARGET_OBJECTS:infall_test_main>)
target_include_directories(kernel_fit_test PRIVATE
  ${PROJECT_SOURCE_DIR}/backends ${PROJECT_SOURCE_DIR}/backends/${INFALL_BACKEND})
target_link_libraries(kernel_fit_test PRIVATE infall_test_options infall_host_options)
target_compile_definitions(kernel_fit_test PRIVATE INFALL_GPU_ARCH=${INFALL_GPU_ARCH})
target_compile_options(kernel_fit_test PRIVATE -O0)
set_property(TARGET kernel_fit_test PROPERTY RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(kernel_fit_test infall_device_objects infall_lane_objects)

if(INFALL_BACKEND STREQUAL "cuda")
  target_sources(kernel_fit_test PRIVATE occupancy_test.cpp)
  target_include_directories(kernel_fit_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  find_program(INFALL_CUOBJDUMP cuobjdump HINTS ${CUDAToolkit_BIN_DIR})
  set(tool ${INFALL_CUOBJDUMP})
else()
  set(tool ${INFALL_HIPCC})
endif()

add_test(NAME kernel_fit_test COMMAND_EXPAND_LISTS
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh $<TARGET_FILE:kernel_fit_test> ${INFALL_BACKEND} ${tool}
          $<TARGET_OBJECTS:infall_device_objects> $<TARGET_OBJECTS:infall_lane_objects>)
set_tests_properties(kernel_fit_test PROPERTIES SKIP_RETURN_CODE 77)
