#include "sentences/lattice.hpp"

#include <algorithm>

namespace interlign::sentences {
namespace {

constexpr float kLeastUseful = 0.2f;  // A less probable bead is worth less than a gap.

constexpr double kImpossible = -1e30;
constexpr double kNegligible = 15;  // In log weight, beside the best alternative.
constexpr float kLeastMass = 1e-9f;
constexpr float kMassAtEdge = 0.02f;
constexpr int32_t kRowsBetweenPolls = 256;

class LogSum {
 public:
  void add(double term) {
    terms_[count_++] = term;
    top_ = std::max(top_, term);
  }
  double value() const {
    float sum = 0;
    for (int k = 0; k < count_; ++k) {
      const double below = top_ - terms_[k];
      if (below < kNegligible) sum += below == 0 ? 1 : std::exp(static_cast<float>(-below));
    }
    return sum > 1 ? top_ + std::log(sum) : top_;
  }

 private:
  double terms_[kLongestMerge * kLongestMerge];
  double top_ = kImpossible;
  int count_ = 0;
};

}  // namespace

Band Band::transposed() const {
  const int32_t columns = high.back() - low.front() + 1;
  Band turned{low.front(), std::vector<int32_t>(columns), std::vector<int32_t>(columns)};
  for (int32_t c = 0, top = 0, bottom = 0; c < columns; ++c) {
    while (high[top] < turned.first + c) ++top;
    while (bottom + 1 < rows() && low[bottom + 1] <= turned.first + c) ++bottom;
    turned.low[c] = first + top;
    turned.high[c] = first + bottom;
  }
  return turned;
}

Lattice::Lattice(const Pair& pair, const Model& model) : pair_(pair), model_(model) {
  for (const int side : {0, 1}) predictions_[side].resize(pair[1 - side].miss.size());
  for (int a = 1; a <= kLongestMerge; ++a) {
    for (int b = 1; b <= kLongestMerge; ++b) {
      if (std::isfinite(model.sizes(a - 1, b - 1))) sizes_.push_back({a, b});
    }
  }
}

Path Lattice::solve(Context& context, const Band& band) {
  tabulate(context, 0, band);
  tabulate(context, 1, band.transposed());
  sum_forward(context, band);
  return decode(context, band);
}

void Lattice::tabulate(Context& context, int side, const Band& band) {
  const Document &from = pair_[side], &to = pair_[1 - side];
  auto& predicted = predictions_[side];
  Table& table = tables_[side];
  table.first = band.first;
  table.origins.assign(1, 0);
  table.cells.clear();
  const auto forget = [&](int32_t sentence) {
    if (sentence < band.first) return;
    const int slot = sentence % kLongestMerge;
    from.predict(sentence, [&](int32_t term, float) { predicted[term][slot] = 0; });
  };

  for (int32_t i = band.first + 1; i <= band.last(); ++i) {
    if (i % kRowsBetweenPolls == 0) context.poll();
    std::array<int, kLongestMerge> slots;
    Merges shares;
    for (int a = 0; a < kLongestMerge; ++a) {
      slots[a] = (i - 1 - a + kLongestMerge) % kLongestMerge;
      shares[a] = from.share(std::max(i - 1 - a, 0), i);
    }
    forget(i - 1 - kLongestMerge);
    from.predict(i - 1, [&](int32_t term, float gain) { predicted[term][slots[0]] += gain; });

    const int32_t row = i - band.first;
    const int32_t begin =
        std::max(band.low[row] - kLongestMerge, band.low[std::max(row - kLongestMerge, 0)]);
    table.origins.push_back(std::ssize(table.cells) - begin);
    for (int32_t j = begin; j < band.high[row]; ++j) {
      std::array<LogProduct, kLongestMerge> ratios;
      for (const int32_t term : to[j]) {
        float gain = 0;
        for (int a = 0; a < kLongestMerge; ++a) {
          gain += predicted[term][slots[a]];
          ratios[a].multiply(to.miss[term] + gain * shares[a]);
        }
      }
      Merges& evidence = table.cells.emplace_back();
      for (int a = 0; a < kLongestMerge; ++a) evidence[a] = kEachDirectionInPath * ratios[a].log();
    }
  }
  for (int a = 1; a <= kLongestMerge; ++a) forget(band.last() - a);
}

// Negative outside the band.
int64_t Lattice::cell(const Band& band, Node node) const {
  const int32_t row = node.source - band.first;
  if (row < 0 || node.target < band.low[row] || node.target > band.high[row]) return -1;
  return origins_[row] + node.target;
}

// Calls visit(size, cell where it starts, log weight) for the beads that end at a node.
template <class Visit>
void Lattice::each_bead(const Band& band, Node end, Visit&& visit) const {
  const auto [i, j] = end;
  if (i == band.first || j == band.low.front()) return;
  const Document &source = pair_[0], &target = pair_[1];
  const float ending = model_.endings(source.shapes[i - 1], target.shapes[j - 1]);
  for (const Size size : sizes_) {
    const auto [a, b] = size;
    const int64_t start = cell(band, {i - a, j - b});
    if (start < 0) continue;
    float weight = model_.sizes(a - 1, b - 1) + ending +
                   length_evidence(source.lengths[i - 1][a - 1], target.lengths[j - 1][b - 1]);
    for (int k = 1; k <= b; ++k) weight += tables_[0].at(i, j - k)[a - 1];
    for (int k = 1; k <= a; ++k) weight += tables_[1].at(j, i - k)[b - 1];
    for (int k = 2; k <= a; ++k) weight += model_.sides[0].join[source.shapes[i - k]];
    for (int k = 2; k <= b; ++k) weight += model_.sides[1].join[target.shapes[j - k]];
    visit(size, start, weight);
  }
}

float Lattice::gap_weight(int side, int state_before) {
  return state_before == kInSourceGap + side ? kGapExtension : kGapOpening;
}

void Lattice::sum_forward(Context& context, const Band& band) {
  origins_.clear();
  int64_t cells = 0;
  for (int32_t row = 0; row < band.rows(); ++row) {
    origins_.push_back(cells - band.low[row]);
    cells += band.high[row] - band.low[row] + 1;
  }
  forward_.resize(cells);
  totals_.resize(cells);

  for (int32_t i = band.first; i <= band.last(); ++i) {
    if (i % kRowsBetweenPolls == 0) context.poll();
    for (int32_t j = band.low[i - band.first]; j <= band.high[i - band.first]; ++j) {
      const int64_t here = cell(band, {i, j});
      LogSum beads, total;
      each_bead(band, {i, j},
                [&](Size, int64_t start, float weight) { beads.add(totals_[start] + weight); });
      total.add(forward_[here][kAfterBead] = here == 0 ? 0 : beads.value());
      for (const int side : {0, 1}) {
        LogSum gaps;
        const int64_t start = cell(band, {i - 1 + side, j - side});
        for (int state = 0; state < 3 && start >= 0; ++state)
          gaps.add(forward_[start][state] + gap_weight(side, state));
        total.add(forward_[here][kInSourceGap + side] = gaps.value());
      }
      totals_[here] = total.value();
    }
  }
}

// Probability flows back from the last node, so only the few nodes that it reaches cost time.
Path Lattice::decode(Context& context, const Band& band) {
  struct Back {
    std::array<float, 3> mass{};  // The probability of passing here, by state.
    float worth = -1e30f;         // Of the best way on from here, and its first step:
    float score = 0;
    uint8_t source = 0, target = 0;
  };
  std::vector<Back> backs(totals_.size());
  const auto spread = [&](int64_t to, float mass) {
    for (int state = 0; state < 3; ++state)
      backs[to].mass[state] +=
          mass * static_cast<float>(std::exp(forward_[to][state] - totals_[to]));
  };
  const auto offer = [&](Back& back, float worth, Size step, float score) {
    if (worth <= back.worth) return;
    back = {back.mass, worth, score, static_cast<uint8_t>(step.source),
            static_cast<uint8_t>(step.target)};
  };
  Path path;
  path.evidence = totals_.back();
  spread(std::ssize(backs) - 1, 1);
  backs.back().worth = 0;

  for (int32_t i = band.last(); i >= band.first; --i) {
    if (i % kRowsBetweenPolls == 0) context.poll();
    const int32_t low = band.low[i - band.first], high = band.high[i - band.first];
    for (int32_t j = high; j >= low; --j) {
      const int64_t here = cell(band, {i, j});
      const Back back = backs[here];
      if (back.mass[kAfterBead] > kMassAtEdge &&
          ((j == low && j > band.low.front()) || (j == high && j < band.high.back())))
        path.touches_edge = true;
      if (back.mass[kAfterBead] > kLeastMass) {
        each_bead(band, {i, j}, [&](Size size, int64_t start, float weight) {
          const double share = totals_[start] + weight - forward_[here][kAfterBead];
          if (share < -kNegligible) return;
          const float mass = back.mass[kAfterBead] * static_cast<float>(std::exp(share));
          spread(start, mass);
          offer(backs[start], back.worth + mass - kLeastUseful, size, mass);
        });
      }
      for (const int side : {0, 1}) {
        const float mass = back.mass[kInSourceGap + side];
        const int64_t start = cell(band, {i - 1 + side, j - side});
        if (mass <= kLeastMass || start < 0) continue;
        for (int state = 0; state < 3; ++state) {
          const double share = forward_[start][state] - forward_[here][kInSourceGap + side] +
                               gap_weight(side, state);
          backs[start].mass[state] += mass * static_cast<float>(std::exp(share));
        }
        offer(backs[start], back.worth, {1 - side, side}, mass);
      }
    }
  }

  for (Node node{band.first, band.low.front()};;) {
    const Back& step = backs[cell(band, node)];
    if (step.source + step.target == 0) return path;
    if (step.source > 0 && step.target > 0)
      path.beads.push_back(
          {node.source, step.source, node.target, step.target, std::min(step.score, 1.f)});
    node = {node.source + step.source, node.target + step.target};
  }
}

}  // namespace interlign::sentences
