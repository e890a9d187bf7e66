// Aligns the sentences of many document pairs, each as a translation or as comparable text.
#pragma once

#include <vector>

#include "runtime/context.hpp"
#include "sentences/pair.hpp"

namespace interlign::sentences {

struct Alignment {
  std::vector<Bead> beads;  // Sentences count from the start of their document.
  bool monotone = false;
};

// Document k of one side is paired with document k of the other.
std::vector<Alignment> align(Context& context, const std::array<Texts, 2>& texts,
                             const Model& model);

}  // namespace interlign::sentences
