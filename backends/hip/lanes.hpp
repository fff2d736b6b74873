#pragma once

#include <warp_lanes.hpp>
