// Aligns the sentences of many document pairs, each as a translation or as comparable text.
#pragma once

#include <vector>

#include "runtime/context.hpp"
#include "sentences/pair.hpp"

namespace interlign::sentences {

// `automatic` adds the sentences that were moved to a monotone path; `path_or_comparable` does not.
enum class Mode { automatic, monotone, comparable, path_or_comparable };

// The first two are monotone, and name the GapModel that fits better.
enum PairKind : uint8_t { kWhole, kPartial, kComparable };

struct Alignment {
  std::vector<Bead> beads;  // Sentences count from the start of their document.
  PairKind kind = kWhole;
  double log_ratio = 0;  // The likelihood against that of unrelated documents.
};

// Document k of one side is paired with document k of the other.
std::vector<Alignment> align(Context& context, const std::array<SentenceBatch, 2>& batches,
                             const SentenceModel& model, Mode mode);

}  // namespace interlign::sentences
