infall_host_sources(
  canvas.cpp
  catalogue.cpp
  colour_scale.cpp
  frame.cpp
  legend.cpp
  lettering.cpp
  picture.cpp
  projection.cpp
  resolution.cpp
  shape.cpp)
infall_device_sources(
  ../tree/neighbour_search.cpp
  ../tree/neighbour_tree.cpp
  density.cpp
  friends.cpp
  groups.cpp
  pyramid.cpp)

find_package(PNG REQUIRED)
target_link_libraries(infall_host_libraries INTERFACE PNG::PNG)
