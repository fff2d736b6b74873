#pragma once

#include <warp_reduce.hpp>
