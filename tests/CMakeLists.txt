include(${PROJECT_SOURCE_DIR}/cmake/Tests.cmake)

foreach(folder primitives solver distributed few_body dynamics fields ensemble analysis io models
               cli library grape python install machines kernels tour)
  add_subdirectory(${folder})
endforeach()

find_package(Python3 3.11 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME perf_report COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/perf/report_test.py)
  set_tests_properties(perf_report PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/perf)
endif()
