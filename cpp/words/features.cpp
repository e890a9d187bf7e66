#include "words/features.hpp"

#include <bit>
#include <cassert>
#include <cstring>
#include <sstream>

namespace interlign::words {
namespace {

constexpr float kLeastCandidate = 0.02f;
constexpr float kLeastAttachment = 0.15f;
constexpr float kLeastModel2 = 0.15f;
constexpr float kFirm = 0.5f;
constexpr int kShortWord = 4;

// The logarithm to base 2, within 0.09: the bits of a float, read as a number.
float rough_log(float x) { return static_cast<float>(std::bit_cast<int32_t>(x)) / (1 << 23) - 127; }

// From 0 for a probability of 0.0001 to about 1.
float log_probability(float p) { return rough_log(p + 1e-4f) / 13 + 1; }

// Appends features.
struct Writer {
  float* next;

  template <class... Values>
  void operator()(Values... values) {
    ((*next++ = static_cast<float>(values)), ...);
  }
};

// The length of the longest common subsequence, a bit for each letter (Allison and Dix 1986).
int common_subsequence(const Form& a, const Form& b) {
  uint16_t places[128] = {};
  for (int k = 0; k < a.length; ++k) places[a.spelling[k] & 127] |= static_cast<uint16_t>(1 << k);
  uint32_t row = ~0u;
  for (int k = 0; k < b.length; ++k) {
    const uint32_t matched = row & places[b.spelling[k] & 127];
    row = (row + matched) | (row - matched);
  }
  return std::popcount(static_cast<uint16_t>(~row));
}

int common_prefix(const Form& a, const Form& b) {
  int length = 0;
  while (length < a.length && length < b.length && a.spelling[length] == b.spelling[length])
    ++length;
  return length;
}

}  // namespace

std::vector<std::string> feature_names() {
  std::vector<std::string> names;
  const auto add = [&](std::initializer_list<std::string> prefixes, const char* list) {
    for (const std::string& prefix : prefixes) {
      std::istringstream stream(list);
      for (std::string name; stream >> name;) names.push_back(prefix + name);
    }
  };
  add({""},  // describe()
      "dice next_dice distance distance_squared distance_root dice_by_proximity same_token "
      "same_spelling same_consonants common_subsequence both_short log_rank_difference");
  add({"ibm2."}, "source target mean");
  add({""}, "bias");
  add({"hmm."}, "source target mean");
  add({"word.", "prefix5.", "prefix3."}, "given_source given_target count log_product");
  add({"hmm.", "ibm2."}, "log_source log_target");
  add({""}, "bigram_dice common_prefix association");
  add({"association.", "hmm."}, "previous_source next_source previous_target next_target");
  add({""}, "log_length_ratio");
  add({"gloss."}, "weight previous_source next_source previous_target next_target diagonal");
  add({"source.", "target."},  // describe_tokens()
      "log_frequency linked_rate emitted_rate fertility multi_link_rate monotone_rate "
      "inverted_rate joins_next_rate joins_previous_rate rarity length is_punctuation has_digit "
      "is_capitalised linked commonness gloss_weight best_gloss_match is_article is_preposition "
      "is_of_or_to is_auxiliary is_pronoun is_determiner is_conjunction "
      "previous.is_boundary previous.log_frequency previous.linked_rate previous.commonness "
      "next.is_boundary next.log_frequency next.linked_rate next.commonness");
  add({"window.-2.", "window.-1.", "window.0.", "window.1.", "window.2."}, "-2 -1 0 1 2");
  add({"row.", "column."},  // surround()
      "sum_of_others best_other near_best previous_best next_best after_anchor before_anchor "
      "left_diagonal right_diagonal at_previous_anchor at_next_anchor near_previous_anchor "
      "near_next_anchor");
  return names;
}

void LinkFeatures::read(const Bitext& bitext, int64_t index, bool every_link) {
  const SentencePair pair = pair_ = bitext[index];
  posteriors_.prefetch_after(bitext, index);
  for (int side = 0; side < 2; ++side) {
    for (int k = 0; k < pair[side].size(); ++k) {
      statistics_.dice.prefetch_offset(side, pair[side].word(k));
      prefetch(&statistics_.profiles[side][static_cast<size_t>(pair[side].word(k)) * kProfile]);
    }
  }
  posteriors_.read(pair);
  posteriors_.model2(model2_);
  posteriors_.hmm(hmm_);
  statistics_.dice.read(pair, 0, dice_);
  pick_candidates(every_link);

  describe_tokens(0);
  describe_tokens(1);
  values_.resize(std::max(values_.size(), candidates_.size() * kFeatures));
  probabilities_.clear();
  for (size_t k = 0; k < candidates_.size(); ++k) {
    const auto [i, j] = candidates_[k];
    describe(candidates_[k], &values_[k * kFeatures]);
    probabilities_.push_back(map_(i, j));
  }
  surround(probabilities_);
}

// Besides the likely links, those that would attach a loose token to its neighbour's partner.
void LinkFeatures::pick_candidates(bool every_link) {
  const int n = pair_[0].size(), m = pair_[1].size();
  map_.transpose(hmm_.emitting[1]);
  linked_[0].assign(n, 0.0f);
  linked_[1].assign(m, 0.0f);
  for (int i = 0; i < n; ++i) {
    float* row = map_.row(i);
    const float* source = hmm_.emitting[0].row(i);
    for (int j = 0; j < m; ++j) {
      linked_[0][i] += row[j] * source[j];
      linked_[1][j] += row[j] * source[j];
      row[j] = (row[j] + source[j]) / 2;
    }
  }
  const GlossMatcher& glosses = posteriors_.glosses();
  best_gloss_[0].assign(n, 0.0f);
  best_gloss_[1].assign(m, 0.0f);
  for (const auto [i, j, weight] : glosses.matches()) {
    best_gloss_[0][i] = std::max(best_gloss_[0][i], weight);
    best_gloss_[1][j] = std::max(best_gloss_[1][j], weight);
  }
  candidates_.clear();
  for (int i = 0; i < n; ++i) {
    const float *row = map_.row(i), *above = map_.row(i - 1), *below = map_.row(i + 1);
    const float* further = map_.row(std::min(i + 2, n));
    for (int j = 0; j < m; ++j) {
      const float attachment =
          (1 - linked_[0][i]) * (above[j] + below[j] + further[j] / 2) +
          (1 - linked_[1][j]) * (row[j - 1] + row[j + 1] + row[std::min(j + 2, m)] / 2);
      if (every_link | (row[j] > kLeastCandidate) | (attachment > kLeastAttachment) |
          (model2_.source(i, j) * model2_.target(i, j) > kLeastModel2 * kLeastModel2)) {
        candidates_.push_back({i, j});
      }
    }
  }
}

void LinkFeatures::describe_tokens(int side) {
  const Sentence& sentence = pair_[side];
  const auto profile = [&](int position) {
    return &statistics_.profiles[side][static_cast<size_t>(sentence.word(position)) * kProfile];
  };
  tokens_[side].resize(sentence.size() * kTokenFeatures);
  Writer write{tokens_[side].data()};
  for (int position = 0; position < sentence.size(); ++position) {
    const Form& form = sentence[position];
    write.next = std::copy_n(profile(position), kProfile, write.next);
    write(form.length / 8.0f, form.is_punctuation, form.has_digit,
          form.is_capitalised && position > 0, linked_[side][position]);
    write(from_byte(form.commonness), from_byte(form.glosses[0].weight),
          best_gloss_[side][position]);
    for (const uint8_t weight : form.classes) write(from_byte(weight));
    for (const int neighbour : {position - 1, position + 1}) {
      if (neighbour < 0 || neighbour == sentence.size() || sentence[neighbour].is_punctuation) {
        write(1, 1, 1, 1);
      } else {
        write(0, profile(neighbour)[0], profile(neighbour)[1],
              from_byte(sentence[neighbour].commonness));
      }
    }
  }
}

void LinkFeatures::describe(Link link, float* values) const {
  const auto [i, j] = link;
  const auto& [source, target] = pair_;
  const Form &a = source[i], &b = target[j];
  const int n = source.size(), m = target.size();
  const auto log_rank = [](const Form& form) {
    return rough_log(static_cast<float>(form.terms[0] + 1));
  };
  Writer write{values};

  const float dice = dice_(i, j);
  const float distance = std::abs(relative_position(i, n) - relative_position(j, m));
  const float longer = std::max<uint8_t>({a.length, b.length, 1});
  const float forward2 = model2_.source(i, j), backward2 = model2_.target(i, j);
  write(dice, dice_(i + 1, j + 1), distance, distance * distance, std::sqrt(distance),
        dice * (1 - distance));
  write(a.exact == b.exact, std::memcmp(a.spelling, b.spelling, kSpellingBytes) == 0,
        a.vowelless == b.vowelless, static_cast<float>(common_subsequence(a, b)) / longer,
        a.length < kShortWord && b.length < kShortWord, std::abs(log_rank(a) - log_rank(b)) / 8);
  write(forward2, backward2, std::sqrt(forward2 * backward2), 1);

  const float forward = hmm_.source(i, j), backward = hmm_.target(i, j);
  write(forward, backward, std::sqrt(forward * backward));

  const auto& sides = statistics_.parameters->sides;
  for (int view = 0; view < kViews; ++view) {
    const float count = posteriors_.links(view)(i, j);
    const float of_source = count * sides[0].terms[view][a.terms[view]].share;
    const float of_target = count * sides[1].terms[view][b.terms[view]].share;
    write(std::sqrt(of_source), std::sqrt(of_target), count / (count + 2),
          log_probability(of_source * of_target));
  }
  const auto association = [&](int k, int l) {
    return rough_log(posteriors_.association()(k, l) + 0.01f) / 8;
  };
  write(log_probability(forward), log_probability(backward), log_probability(forward2),
        log_probability(backward2), posteriors_.likeness()(i, j),
        static_cast<float>(std::min(common_prefix(a, b), 6)) / 6, association(i, j));
  write(association(i - 1, j), association(i + 1, j), association(i, j - 1), association(i, j + 1));
  write(hmm_.source(i - 1, j), hmm_.source(i + 1, j), hmm_.target(i, j - 1), hmm_.target(i, j + 1));
  write(rough_log(static_cast<float>(n + 2) / static_cast<float>(m + 2)));
  const Grid& gloss = posteriors_.glosses().weights();
  write(gloss(i, j), gloss(i - 1, j), gloss(i + 1, j), gloss(i, j - 1), gloss(i, j + 1),
        gloss(i - 1, j - 1) + gloss(i + 1, j + 1));
  write.next = std::copy_n(&tokens_[0][i * kTokenFeatures], kTokenFeatures, write.next);
  write.next = std::copy_n(&tokens_[1][j * kTokenFeatures], kTokenFeatures, write.next);
  assert(write.next == values + kFixedFeatures);
}

// Lines are numbered from the start mark.
void LinkFeatures::summarise_lines() {
  for (int side = 0; side < 2; ++side) {
    lines_[side].assign(pair_[side].size() + 2, {});
    lines_[side].front() = {1, 1, 0, -1};
    lines_[side].back() = {1, 1, 0, pair_[1 - side].size()};
  }
  const auto add = [](Line& line, float p, int at) {
    line.sum += p;
    line.second = std::max(line.second, std::min(line.best, p));
    line.best_at = p > line.best ? at : line.best_at;
    line.best = std::max(line.best, p);
  };
  for (const auto [i, j] : candidates_) {
    add(lines_[0][i + 1], map_(i, j), j);
    add(lines_[1][j + 1], map_(i, j), i);
  }
  for (auto& lines : lines_) {
    const int last = static_cast<int>(lines.size()) - 1;
    for (int way = 0; way < 2; ++way) {
      int anchor = way == 0 ? 0 : last;
      for (int step = 1; step < last; ++step) {
        const int k = way == 0 ? step : last - step;
        lines[k].anchor_at[way] = lines[anchor].best_at;
        lines[k].anchor_distance[way] = std::abs(k - anchor);
        if (lines[k].best > kFirm) anchor = k;
      }
    }
  }
}

void LinkFeatures::surround(std::span<const float> probabilities) {
  map_.reset(pair_[0].size(), pair_[1].size());
  map_.link_marks();
  for (size_t k = 0; k < candidates_.size(); ++k) {
    map_(candidates_[k].source, candidates_[k].target) = probabilities[k];
  }
  summarise_lines();

  for (size_t k = 0; k < candidates_.size(); ++k) {
    const auto [i, j] = candidates_[k];
    const float p = probabilities[k];
    Writer write{&values_[k * kFeatures + kFixedFeatures]};
    for (int row = i - 2; row <= i + 2; ++row) {
      for (int column = j - 2; column <= j + 2; ++column) write(map_.near(row, column));
    }
    for (int side = 0; side < 2; ++side) {
      const int other = side == 0 ? j : i;
      const Line* line = &lines_[side][(side == 0 ? i : j) + 1];
      const auto nearness = [&](int place) {
        return 1 / static_cast<float>(1 + std::abs(other - place));
      };
      write(line->sum - p, line->best_at == other ? line->second : line->best,
            nearness(line->best_at), line[-1].best, line[1].best);
      write(nearness(line->anchor_at[0] + 1), nearness(line->anchor_at[1] - 1),
            nearness(line->anchor_at[0] + line->anchor_distance[0]),
            nearness(line->anchor_at[1] - line->anchor_distance[1]));
      write(line->anchor_at[0] == other, line->anchor_at[1] == other,
            1 / static_cast<float>(line->anchor_distance[0]),
            1 / static_cast<float>(line->anchor_distance[1]));
    }
    assert(write.next == &values_[(k + 1) * kFeatures]);
  }
}

}  // namespace interlign::words
