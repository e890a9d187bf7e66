// Learns which terms translate which from aligned sentences.
#pragma once

#include "runtime/context.hpp"
#include "runtime/views.hpp"

namespace interlign::sentences {

// Row t of `prior` and of the result holds P(s translates t | t) for the terms s of the other
// language; a row sums to less than 1. Bead k has the terms other[k] there; `holders` lists
// the beads that have each t. The prior counts as much as `prior_weight` beads.
Csr<float> learn_translations(Context& context, ListsView holders, ListsView other,
                              CsrView<float> prior, std::span<const float> other_frequency,
                              float prior_weight);

}  // namespace interlign::sentences
