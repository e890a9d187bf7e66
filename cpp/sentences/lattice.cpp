#include "sentences/lattice.hpp"

#include <algorithm>

namespace interlign::sentences {
namespace {

constexpr double kImpossible = -1e30;
constexpr float kNegligible = 14;  // In log weight, beside the best alternative.
constexpr float kWorstLength = -20;
constexpr float kLeastMass = 1e-9f, kLeastToRefine = 2e-4f, kMassAtEdge = 0.02f;
constexpr int kAdaptedSizes = 4;  // A document has its own rates of beads up to this size.

// log(1 + exp(-d)) in steps of 1 / kSteps, up to kNegligible.
constexpr int kSteps = 64, kLastStep = static_cast<int>(kNegligible) * kSteps;
const auto kSoftplus = [] {
  std::array<float, kLastStep + 2> table{};
  for (int k = 0; k < kLastStep; ++k)
    table[k] = std::log1p(std::exp(-static_cast<float>(k) / kSteps));
  return table;
}();

inline double log_add(double a, double b) {
  const auto steps = static_cast<float>(std::min<double>(std::abs(a - b) * kSteps, kLastStep));
  const int k = static_cast<int>(steps);
  return std::max(a, b) +
         (kSoftplus[k] + (steps - static_cast<float>(k)) * (kSoftplus[k + 1] - kSoftplus[k]));
}

// Large beads are lopsided: one long sentence against many.
int most_partners(int size) {
  return size <= 2 ? kLongestMerge : size <= 3 ? 5 : size <= 4 ? 4 : size <= 5 ? 3 : 2;
}

}  // namespace

Lattice::Lattice(const DocumentPair& pair, const SentenceModel& model)
    : pair_(pair), model_(model), positional_{{{pair[0], pair[1]}, {pair[1], pair[0]}}} {}

Path Lattice::solve(Context& context, const Band& band, Node longest, float length_shift) {
  length_shift_ = length_shift;
  tables_[0].fill(context, pair_[0], pair_[1], model_, band, longest[0]);
  tables_[1].fill(context, pair_[1], pair_[0], model_, band.transposed(), longest[1]);
  origins_.clear();
  int64_t count = 0;
  for (int32_t row = 0; row < band.rows(); ++row) {
    origins_.push_back(count - band.low[row]);
    count += band.high[row] - band.low[row] + 1;
  }
  cells_.assign(count, {{}, 0, 0, true});
  edges_.clear();

  sum_forward(context, band, model_.gaps[1], true);
  spare_cells_ = cells_;
  sum_forward(context, band, model_.gaps[0], false);
  const int likelier = spare_cells_.back().total > cells_.back().total;
  if (likelier) cells_.swap(spare_cells_);
  Path path = decode(context, band, model_.gaps[likelier]);
  path.gap_model = likelier;
  return path;
}

// Negative outside the band.
int64_t Lattice::cell(const Band& band, Node node) const {
  const int32_t row = node[0] - band.first;
  if (row < 0 || node[1] < band.low[row] || node[1] > band.high[row]) return -1;
  return origins_[row] + node[1];
}

// All of a bead's weight but that of its terms.
inline float Lattice::surface_weight(Node start, Node end) const {
  const int a = end[0] - start[0], b = end[1] - start[1];
  const auto &source = pair_[0].before, &target = pair_[1].before;
  const float lengths =
      length_evidence(tables_[0].length(end[0], a), tables_[1].length(end[1], b), length_shift_);
  const double joins = source[end[0] - 1].join - source[start[0]].join + target[end[1] - 1].join -
                       target[start[1]].join;
  return model_.sizes(a - 1, b - 1) + model_.config.length_weight * lengths +
         static_cast<float>(joins) +
         model_.boundaries(pair_[0].shapes[end[0] - 1], pair_[1].shapes[end[1] - 1]) +
         number_evidence(source[end[0]].digits - source[start[0]].digits,
                         target[end[1]].digits - target[start[1]].digits, model_.config);
}

float Lattice::skip_weight(int side, Node end) const {
  return model_.sides[side].skip[pair_[side].shapes[end[side] - 1]];
}

// Lists the beads that end at a node, but for those that are negligible beside another.
void Lattice::add_edges(const Band& band, Node end) {
  const auto [i, j] = end;
  const size_t first = edges_.size();
  const int widest = std::min(tables_[1].width(), j - band.low.front());
  float backward[kLongestMerge];  // By b - 1: the evidence of the last a source sentences.
  std::fill_n(backward, widest, 0.f);
  double best = kImpossible;
  for (int a = 1; a <= std::min(tables_[0].width(), i - band.first) && widest > 0; ++a) {
    const int32_t row = i - a - band.first;
    const int most = std::min({widest, most_partners(a), j - band.low[row]});
    const int fewest = std::max(j - band.high[row], 1);
    if (fewest > std::min(widest, most_partners(a))) break;
    const float* given = tables_[1].at(j, i - a);
    for (int b = 0; b < std::min(widest, most_partners(a)); ++b) backward[b] += given[b];
    const LogLength& length = tables_[0].length(i, a);
    float forward = 0;
    for (int b = 1; b <= most; ++b) {
      forward += tables_[0].at(i, j - b)[a - 1];
      if (b < fewest) continue;
      if (a + b > 2 && length_evidence(length, tables_[1].length(j, b)) < kWorstLength) {
        if (tables_[1].length(j, b).log > length.log) break;
        continue;
      }
      const auto start = static_cast<int32_t>(origins_[row] + j - b);
      const float weight = forward + backward[b - 1] + surface_weight({i - a, j - b}, end);
      const double reach = cells_[start].total + weight;
      best = std::max(best, reach);
      if (reach > best - kNegligible)
        edges_.push_back({start, {static_cast<uint8_t>(a), static_cast<uint8_t>(b)}, weight, 0});
    }
  }
  edges_.erase(std::remove_if(edges_.begin() + first, edges_.end(),
                              [&](const Edge& edge) {
                                return cells_[edge.start].total + edge.weight < best - kNegligible;
                              }),
               edges_.end());
}

void Lattice::sum_forward(Context& context, const Band& band, const GapModel& gaps, bool build) {
  uint32_t edge = 0;
  for (int32_t i = band.first, here = 0; i <= band.last(); ++i) {
    if (i % kRowsBetweenPolls == 0) context.poll();
    for (int32_t j = band.low[i - band.first]; j <= band.high[i - band.first]; ++j, ++here) {
      Cell& own = cells_[here];
      if (build) {
        add_edges(band, {i, j});
        own.edges_end = static_cast<uint32_t>(edges_.size());
      }
      own.forward = {here == 0 ? 0 : kImpossible, kImpossible, kImpossible};
      own.total = kImpossible;
      double& after_bead = own.forward[kAfterBead];
      for (; own.live && edge < own.edges_end; ++edge)
        after_bead =
            log_add(after_bead, cells_[edges_[edge].start].total + edges_[edge].total(gaps));
      edge = own.edges_end;
      if (!own.live) continue;
      for (const int side : {0, 1}) {
        const int64_t start = cell(band, {i - 1 + side, j - side});
        if (start < 0) continue;
        const Cell& before = cells_[start];
        after_bead =
            log_add(after_bead, before.total + gaps.skip[side] + skip_weight(side, {i, j}));
        own.forward[kInSourceGap + side] =
            log_add(before.total + gaps.open[side],
                    before.forward[kInSourceGap + side] + gaps.extend[side]);
      }
      own.total =
          log_add(after_bead, log_add(own.forward[kInSourceGap], own.forward[kInTargetGap]));
    }
  }
}

// Probability flows back from the last node, so only the few nodes that it reaches cost time.
// The path maximises the sum over its beads of posterior - least_bead_posterior.
Path Lattice::decode(Context& context, const Band& band, const GapModel& gaps) {
  struct Back {
    float entering = 0;              // The probability of a new step from here, in any state,
    std::array<float, 2> staying{};  // and of going on with a long gap.
    float utility = -1e30f;          // Of the best way on from here, and its first step:
    float score = 0;
    std::array<uint8_t, 2> step{};
  };
  std::vector<Back> backs(cells_.size());
  const auto offer = [&](int64_t to, float utility, std::array<uint8_t, 2> step, float score) {
    Back& back = backs[to];
    if (utility > back.utility) back = {back.entering, back.staying, utility, score, step};
  };
  const auto part = [](double log_part, double log_whole) {
    const double share = log_part - log_whole;
    return share < -2 * kNegligible ? 0 : fast_exp(static_cast<float>(share));
  };
  Path path;
  path.log_ratio = cells_.back().total;
  backs.back().entering = 1;
  backs.back().utility = 0;

  for (int32_t i = band.last(), here = static_cast<int32_t>(cells_.size()) - 1; i >= band.first;
       --i) {
    if (i % kRowsBetweenPolls == 0) context.poll();
    const int32_t low = band.low[i - band.first], high = band.high[i - band.first];
    for (int32_t j = high; j >= low; --j, --here) {
      const Back back = backs[here];
      Cell& own = cells_[here];
      const float passing = back.entering + back.staying[0] + back.staying[1];
      own.live = passing > kLeastToRefine / 2;
      if (passing < kLeastMass) continue;
      const float mass = back.entering * part(own.forward[kAfterBead], own.total);
      if (mass > kMassAtEdge &&
          ((j == low && j > band.low.front()) || (j == high && j < band.high.back())))
        path.touches_edge = true;
      for (uint32_t k = here ? cells_[here - 1].edges_end : 0; k < own.edges_end; ++k) {
        Edge& edge = edges_[k];
        edge.posterior =
            back.entering * part(cells_[edge.start].total + edge.total(gaps), own.total);
        if (edge.posterior < kLeastMass) continue;
        backs[edge.start].entering += edge.posterior;
        offer(edge.start, back.utility + edge.posterior - model_.config.least_bead_posterior,
              edge.size, edge.posterior);
      }
      for (const int side : {0, 1}) {
        const int64_t start = cell(band, {i - 1 + side, j - side});
        if (start < 0 || cells_[start].total <= kImpossible) continue;
        const Cell& before = cells_[start];
        const double in_gap = own.forward[kInSourceGap + side];
        const float long_gap = back.staying[side] + back.entering * part(in_gap, own.total);
        const float opened = long_gap * std::min(part(before.total + gaps.open[side], in_gap), 1.f);
        const float skipped =
            back.entering *
            part(before.total + gaps.skip[side] + skip_weight(side, {i, j}), own.total);
        if (long_gap + skipped < kLeastMass) continue;
        backs[start].entering += opened + skipped;
        backs[start].staying[side] += long_gap - opened;
        offer(start, back.utility, {side == 0, side == 1}, 0);
      }
    }
  }

  for (Node node{band.first, band.low.front()};;) {
    const Back& back = backs[cell(band, node)];
    const auto [a, b] = back.step;
    if (a + b == 0) return path;
    if (a > 0 && b > 0) path.beads.push_back({node, {a, b}, std::min(back.score, 1.f)});
    node = {node[0] + a, node[1] + b};
  }
}

float Lattice::positional_weight(Node start, Node end) {
  const Config& config = model_.config;
  const DiagonalPrior prior{config.diagonal_share, config.diagonal_width, config.diagonal_slack};
  float evidence = 0;
  for (const int side : {0, 1}) {
    const auto targets = pair_[1 - side].span(start[1 - side], end[1 - side]);
    ratios_.clear();
    for (const int32_t term : targets) ratios_.push_back(pair_[1 - side].miss[term]);
    positional_[side].each_link(
        pair_[side].span(start[side], end[side]), targets, prior,
        [&](int32_t, int32_t q, float gain, float factor) { ratios_[q] += gain * factor; });
    evidence += sum_of_logs(ratios_.size(), [&](size_t q) { return ratios_[q]; });
  }
  return config.positional_weight * evidence;
}

float Lattice::length_shift(const Path& path) const {
  std::array<float, 2> lengths{1, 1};
  float beads = 0;
  for (const Bead& bead : path.beads) {
    beads += bead.score;
    for (const int side : {0, 1})
      lengths[side] += bead.score * pair_[side].length(bead.start[side], bead.end(side));
  }
  return beads / (beads + model_.config.document_prior_beads) * std::log(lengths[1] / lengths[0]);
}

Path Lattice::refine(Context& context, const Band& band, const Path& path) {
  const float prior_beads = model_.config.document_prior_beads;
  std::array<std::array<float, kAdaptedSizes>, kAdaptedSizes> rates{};
  float beads = 0;
  for (const Bead& bead : path.beads) {
    beads += bead.score;
    if (std::ranges::max(bead.size) <= kAdaptedSizes)
      rates[bead.size[0] - 1][bead.size[1] - 1] += bead.score;
  }
  length_shift_ = length_shift(path);
  for (int a = 0; a < kAdaptedSizes; ++a) {
    for (int b = 0; b < kAdaptedSizes; ++b) {
      // The log ratio of the document's rate to the run's; rare sizes need more than one sighting.
      const float usual = std::exp(model_.sizes(a, b)), prior = prior_beads * usual + 1;
      rates[a][b] = std::log((rates[a][b] + prior) / (beads * usual + prior));
    }
  }

  uint32_t kept = 0, k = 0;
  for (int32_t i = band.first, here = 0; i <= band.last(); ++i) {
    if (i % kRowsBetweenPolls == 0) context.poll();
    for (int32_t j = band.low[i - band.first]; j <= band.high[i - band.first]; ++j, ++here) {
      for (; k < cells_[here].edges_end; ++k) {
        Edge edge = edges_[k];
        if (!cells_[here].live || edge.posterior < kLeastToRefine) continue;
        const auto [a, b] = edge.size;
        if (edge.posterior < 1 - kLeastToRefine / 2) {  // Or else it has no competitor.
          const Node start{i - a, j - b};
          edge.weight = positional_weight(start, {i, j}) + surface_weight(start, {i, j}) +
                        (std::max(a, b) <= kAdaptedSizes ? rates[a - 1][b - 1] : 0);
        }
        edges_[kept++] = edge;
      }
      cells_[here].edges_end = kept;
    }
  }
  const GapModel& gaps = model_.gaps[path.gap_model];
  sum_forward(context, band, gaps, false);
  if (cells_.back().total < kImpossible / 2) return path;  // Probability was spread too thin.
  Path refined = path;
  refined.beads = decode(context, band, gaps).beads;
  return refined;
}

}  // namespace interlign::sentences
