#include "documents/near_duplicates.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>

#include "runtime/rows.hpp"
#include "text/string_table.hpp"

namespace interlign {
namespace {

constexpr int kBins = 16, kRotations = 8;
constexpr int64_t kTile = 256;

using Signature = std::array<uint8_t, kBins>;
using Pair = std::pair<int32_t, int32_t>;

// One-permutation hashing (Li, Owen and Zhang 2012). A bin holds a byte of its least hash, or 0.
Signature minhash(std::span<const int32_t> words) {
  std::array<uint64_t, kBins> least;
  least.fill(UINT64_MAX);
  for (const int32_t word : words) {
    const uint64_t hash = mix(uint64_t(word) + 1);
    least[hash % kBins] = std::min(least[hash % kBins], hash);
  }
  Signature signature;
  std::ranges::transform(least, signature.begin(), [](uint64_t hash) {
    return static_cast<uint8_t>(hash == UINT64_MAX ? 0 : 1 + hash / kBins % 255);
  });
  return signature;
}

bool half_agree(const Signature& a, const Signature& b) {
  int balance = 0;
  for (int bin = 0; bin < kBins; ++bin) balance += a[bin] != b[bin] ? -1 : a[bin] != 0;
  return balance >= 0;
}

// Sorted by block and by a rotation of the signature, similar texts are neighbours.
std::vector<Pair> neighbours(std::span<const Signature> signatures, std::span<const int64_t> blocks,
                             int shift) {
  std::vector<std::tuple<int64_t, uint64_t, int32_t>> keys(signatures.size());
  for (int32_t k = 0; k < std::ssize(keys); ++k) {
    uint64_t key = 0;
    for (int bin = 0; bin < 8; ++bin) key = key << 8 | signatures[k][(bin + shift) % kBins];
    keys[k] = {blocks[k], key, k};
  }
  std::sort(keys.begin(), keys.end());
  std::vector<Pair> pairs;
  for (size_t k = 1; k < keys.size(); ++k) {
    const int32_t a = std::get<2>(keys[k - 1]), b = std::get<2>(keys[k]);
    if (half_agree(signatures[a], signatures[b]) && blocks[a] == blocks[b]) {
      pairs.emplace_back(std::min(a, b), std::max(a, b));
    }
  }
  return pairs;
}

// `marks` has a zero for each word, before and after.
double jaccard(std::span<const int32_t> a, std::span<const int32_t> b, std::span<uint8_t> marks) {
  int64_t both = 0, either = 0;
  for (const int32_t word : a) marks[word] = 1;
  for (const int32_t word : b) marks[word] |= 2;
  for (const auto text : {a, b}) {
    for (const int32_t word : text) {
      const uint8_t mark = std::exchange(marks[word], uint8_t{0});
      both += mark == 3;
      either += mark != 0;
    }
  }
  return static_cast<double>(both) / static_cast<double>(std::max<int64_t>(either, 1));
}

class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  int32_t lowest(int32_t node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }

  bool join(int32_t a, int32_t b) {
    a = lowest(a), b = lowest(b);
    parents_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

 private:
  std::vector<int32_t> parents_;
};

}  // namespace

IndexPairs similar_pairs(Context& context, ListsView texts, int64_t word_count,
                         std::span<const int32_t> rows, std::span<const int64_t> blocks,
                         double least_jaccard) {
  std::vector<Signature> signatures(rows.size());
  context.parallel_tiles(std::ssize(rows), kTile, [&](int64_t begin, int64_t end, int) {
    for (int64_t k = begin; k < end; ++k) signatures[k] = minhash(texts[rows[k]]);
  });
  std::array<std::vector<Pair>, kRotations> found;
  context.parallel_for(kRotations, [&](int64_t k, int) {
    found[k] = neighbours(signatures, blocks, static_cast<int>(k) * kBins / kRotations);
  });
  std::vector<Pair> pairs;
  for (const auto& part : found) pairs.insert(pairs.end(), part.begin(), part.end());
  std::ranges::sort(pairs);
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());

  PerWorker<std::vector<uint8_t>> marks(context, [&] { return std::vector<uint8_t>(word_count); });
  std::vector<std::pair<double, Pair>> ranked(pairs.size());
  context.parallel_tiles(std::ssize(pairs), kTile, [&](int64_t begin, int64_t end, int worker) {
    for (int64_t k = begin; k < end; ++k) {
      const auto [a, b] = pairs[k];
      ranked[k] = {-jaccard(texts[rows[a]], texts[rows[b]], marks[worker]), pairs[k]};
    }
  });
  std::erase_if(ranked, [&](const auto& edge) { return -edge.first < least_jaccard; });
  std::ranges::sort(ranked);

  DisjointSets sets(rows.size());  // Kruskal's algorithm.
  IndexPairs forest;
  for (const auto& [score, pair] : ranked) {
    if (!sets.join(pair.first, pair.second)) continue;
    forest.firsts.push_back(pair.first);
    forest.seconds.push_back(pair.second);
  }
  return forest;
}

std::vector<int32_t> components(int32_t count, std::span<const int32_t> firsts,
                                std::span<const int32_t> seconds) {
  DisjointSets sets(count);
  for (size_t k = 0; k < firsts.size(); ++k) sets.join(firsts[k], seconds[k]);
  std::vector<int32_t> lowest(count);
  for (int32_t node = 0; node < count; ++node) lowest[node] = sets.lowest(node);
  return lowest;
}

}  // namespace interlign
