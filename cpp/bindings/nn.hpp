#pragma once

#include "bindings/common.hpp"
#include "nn/network.hpp"

namespace interlign::bindings {

// Copies an interlign.nn.Network.
nn::Network network_of(const py::handle& network);

}  // namespace interlign::bindings
