infall_host_sources(
  version.cpp
  arrays/arrays.cpp arrays/particles.cpp
  ranks/communicator.cpp ranks/placement.cpp ranks/ranks.cpp)
if(INFALL_MPI)
  infall_host_sources(ranks/communicator_mpi.cpp)
else()
  infall_host_sources(ranks/communicator_alone.cpp)
endif()
infall_device_sources(arrays/array_stage.cpp bandwidth.cpp buffer.cpp device_wait.cpp runtime.cpp ranks/transit.cpp)
infall_lane_sources(hardware.cpp)
