infall_host_sources(
  census.cpp
  shape.cpp
  cluster/binaries.cpp
  cluster/structure.cpp
  haloes/catalogue.cpp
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
  matter.cpp
  spectrum.cpp
  cluster/surroundings.cpp
  pictures/pyramid.cpp
  ranks/route.cpp
  ranks/slabs.cpp)
add_subdirectory(haloes)

find_package(PNG REQUIRED)
target_link_libraries(infall_host_libraries INTERFACE PNG::PNG)
