// Assignment by shortest augmenting paths over whole rows (Jonker and Volgenant 1987). Its vector
// loops beat a search over candidates on small matrices, and where ties leave no edge cheap.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "matching/dense_costs.hpp"
#include "runtime/context.hpp"

namespace interlign::matching {

// Gives each row's column. Valid costs may start from any prices, which makes the matrix square.
// Throws InvalidCosts or Infeasible.
template <class T>
std::vector<int32_t> jonker_volgenant(DenseCosts<T> costs, Context& context,
                                      std::span<const double> start = {});

}  // namespace interlign::matching
