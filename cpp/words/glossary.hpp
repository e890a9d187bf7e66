// A bilingual lexicon as one glossary for each language: words with weighted glosses, such as
// English lemmas. Two tokens translate each other as far as they share a gloss.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "words/bitext.hpp"
#include "words/grid.hpp"

namespace interlign::words {

class Glossary {
 public:
  // `lines` has a word for each row of `glosses` and each of `ranks`, which are 0 if unknown.
  // `classes` is, for the first glosses, one more than their word class, or 0.
  Glossary(std::string_view lines, const CsrView<float>& glosses, std::span<const float> ranks,
           std::span<const uint8_t> classes);

  // Adds the glosses of a normalised word: its own, and at lower weights those of the words that
  // begin like it (inflections) or stand inside it (compounds, clitics).
  void annotate(std::string_view word, Form& form) const;

 private:
  struct Entry {
    uint32_t start, size, row;
  };
  std::string_view word_of(const Entry& entry) const {
    return std::string_view(lines_).substr(entry.start, entry.size);
  }
  size_t lower_bound(std::string_view word) const;
  void take(const Entry& entry, float share, Form& form) const;

  std::string lines_;
  std::vector<Entry> entries_;  // Sorted by word.
  Csr<float> glosses_;
  std::vector<float> ranks_;
  std::vector<uint8_t> classes_;
};

// Joins the glosses of a sentence pair by hashing. Scratch space for one thread.
class GlossMatcher {
 public:
  struct Match {
    int source, target;
    float weight;  // The product of the two tokens' weights for their best shared gloss.
  };

  void read(const SentencePair& pair);
  const Grid& weights() const { return weights_; }
  const std::vector<Match>& matches() const { return matches_; }

 private:
  struct Node {
    Gloss gloss;
    int position, next;
  };
  Grid weights_;
  std::vector<Match> matches_;
  std::vector<int> heads_;
  std::vector<Node> nodes_;
};

}  // namespace interlign::words
