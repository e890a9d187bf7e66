#include "sentences/evidence_table.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <utility>

namespace interlign::sentences {
namespace {

constexpr float kLargestProduct = 1e10f;  // Four more ratios still fit a float.

using Lanes = Eigen::Array<float, kMergeBlock, 1>;

// 1 in the lanes that began before the stamp, and else 0.
inline Lanes freshness(const Lanes& starts, float stamp) {
  return (stamp - starts).max(0.f).min(1.f);
}

}  // namespace

// Each term of the other side has a ring of sums: lane s % width holds its gains from sentence s
// to the present one. A lane that began since the term's last gain is stale, and counts as zero.
void EvidenceTable::fill(Context& context, const Document& from, const Document& to,
                         const SentenceModel& model, const Band& band, int width) {
  first_ = band.first;
  width_ = width;
  origins_.assign(1, 0);
  values_.clear();
  lengths_.resize(size_t{1} * band.rows() * width);
  predicted_.resize(std::max(predicted_.size(), to.miss.size() * width));
  stamps_.assign(to.miss.size(), 0);
  const float weight = model.config.lexical_weight;

  for (int32_t i = band.first + 1; i <= band.last(); ++i) {
    if (i % kRowsBetweenPolls == 0) context.poll();
    const int32_t row = i - band.first;
    float starts[kLongestMerge], shares[kLongestMerge];
    for (int a = 0; a < width; ++a) {
      const int32_t lane = (i - 1 - a) & (width - 1), start = std::max(i - 1 - a, band.first);
      starts[lane] = static_cast<float>(start - band.first);
      shares[lane] = from.share(start, i);
      lengths_[size_t{1} * row * width + a] = log_length(from.length(start, i), model);
    }
    for (const int32_t own : from[i - 1]) {
      from.predict(own, [&](int32_t term, float gain) {
        const auto stamp = static_cast<float>(std::exchange(stamps_[term], row));
        for (int block = 0; block < width; block += kMergeBlock) {
          Lanes::MapType sums(&predicted_[size_t{1} * term * width + block]);
          sums = sums * freshness(Lanes::Map(starts + block), stamp) + gain;
        }
      });
    }

    const int32_t begin =
        std::max(band.low[row] - kLongestMerge, band.low[std::max(row - width, 0)]);
    origins_.push_back(std::ssize(values_) / width - begin);
    values_.resize(values_.size() + size_t{1} * (band.high[row] - begin) * width);
    for (int32_t j = begin; j < band.high[row]; ++j) {
      float* out = values_.data() + (origins_.back() + j) * width;
      const auto terms = to[j];
      for (int block = 0; block < width; block += kMergeBlock) {
        const Lanes begins = Lanes::Map(starts + block), scales = Lanes::Map(shares + block);
        const auto ratio = [&](int32_t term) -> Lanes {
          const Lanes sums = Lanes::Map(&predicted_[size_t{1} * term * width + block]);
          return sums * scales * freshness(begins, static_cast<float>(stamps_[term])) +
                 to.miss[term];
        };
        Lanes logs = Lanes::Zero(), product = Lanes::Ones();
        const auto take_logs = [&] {
          for (int k = 0; k < kMergeBlock; ++k) logs[k] += fast_log(product[k]);
          product.setOnes();
        };
        size_t t = 0;
        for (; t + 4 <= terms.size(); t += 4) {
          product *=
              (ratio(terms[t]) * ratio(terms[t + 1])) * (ratio(terms[t + 2]) * ratio(terms[t + 3]));
          if (product.maxCoeff() > kLargestProduct || t % 16 == 12) take_logs();
        }
        for (; t < terms.size(); ++t) product *= ratio(terms[t]);
        take_logs();
        for (int k = 0; k < kMergeBlock; ++k)
          out[(i - 1 - block - k) & (width - 1)] = weight * logs[k];
      }
    }
  }
}

}  // namespace interlign::sentences
