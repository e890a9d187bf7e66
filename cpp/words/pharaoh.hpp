// Writes links as `0-0 1-2`, a line for each sentence pair.
#pragma once

#include <cmath>
#include <string>

#include "words/decoder.hpp"

namespace interlign::words {

// With probabilities, a link is `0-0:0.987`.
inline std::string pharaoh_lines(const EdgeView& links, std::span<const float> probabilities) {
  std::string text;
  for (size_t sentence = 1; sentence < links.offsets.size(); ++sentence) {
    const int64_t begin = links.offsets[sentence - 1];
    for (int64_t k = begin; k < links.offsets[sentence]; ++k) {
      if (k > begin) text += ' ';
      text.append(std::to_string(links.sources[k])).append(1, '-');
      text.append(std::to_string(links.targets[k]));
      if (probabilities.empty()) continue;
      const long thousandths = std::lround(probabilities[k] * 1000);
      text.append(thousandths < 1000 ? ":0." : ":1.").append(std::to_string(1000 + thousandths), 1);
    }
    text += '\n';
  }
  return text;
}

}  // namespace interlign::words
