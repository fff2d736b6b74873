include(${PROJECT_SOURCE_DIR}/cmake/Tests.cmake)

foreach(folder solver io models cli)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
