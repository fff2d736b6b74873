infall_host_sources(
  catalogue.cpp
  resolution.cpp
  shape.cpp
  cluster/binaries.cpp
  cluster/structure.cpp
  pictures/canvas.cpp
  pictures/colour_scale.cpp
  pictures/frame.cpp
  pictures/legend.cpp
  pictures/lettering.cpp
  pictures/picture.cpp
  pictures/projection.cpp)
infall_device_sources(
  ../tree/neighbour_search.cpp
  ../tree/neighbour_tree.cpp
  density.cpp
  friends.cpp
  groups.cpp
  cluster/surroundings.cpp
  pictures/pyramid.cpp)

find_package(PNG REQUIRED)
target_link_libraries(infall_host_libraries INTERFACE PNG::PNG)
