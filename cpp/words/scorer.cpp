#include "words/scorer.hpp"

#include "runtime/rows.hpp"

namespace interlign::words {
namespace {

constexpr int kTile = 64;

class Worker {
 public:
  explicit Worker(const BitextStatistics& statistics) : features(statistics) {}

  void run(const Stage& stage, const SentencePair& pair) {
    const auto& candidates = features.candidates();
    const auto words = [&](int64_t k) {
      return BothSides<int32_t>{pair[0].word(candidates[k].source),
                                pair[1].word(candidates[k].target)};
    };
    nn::Hooks hooks;
    if (stage.words[0].rows + stage.words[1].rows > 0) {
      hooks.shift = [&](int64_t k, std::span<float> units) {
        for (int side = 0; side < 2; ++side) {
          if (words(k)[side] >= stage.words[side].rows) continue;
          const float* embedding = stage.words[side].row(words(k)[side]);
          for (float& unit : units) unit += *embedding++;
        }
      };
    }
    scores.resize(candidates.size());
    stage.network.forward({features.values(), std::ssize(scores), kFeatures}, scores.data(),
                          workspace_, hooks);
    for (int64_t k = 0; stage.word_pairs.rows > 0 && k < std::ssize(scores); ++k) {
      const auto [a, b] = words(k);
      if (a < stage.word_pairs.rows && b < stage.word_pairs.cols)
        scores[k] += stage.word_pairs(a, b);
    }
  }

  void pass_on() {
    for (float& score : scores) score = 1 / (1 + std::exp(-std::clamp(score, -20.0f, 20.0f)));
    features.surround(scores);
  }

  LinkFeatures features;
  std::vector<float> scores;

 private:
  nn::Workspace workspace_;
};

template <class T>
void append(std::vector<T>& whole, const std::vector<T>& part) {
  whole.insert(whole.end(), part.begin(), part.end());
}

void add_link(WordLinks& edges, Link link) {
  edges.sources.push_back(link.source);
  edges.targets.push_back(link.target);
}

// Calls collect(worker, pair, edges) once the worker has read the pair, and joins the results.
template <class Collect>
WordLinks for_each_pair(const BitextStatistics& statistics, bool every_link, const Bitext& bitext,
                        Context& context, const Collect& collect) {
  PerWorker<Worker> workers(context, [&] { return Worker(statistics); });
  std::vector<WordLinks> tiles((bitext.size() + kTile - 1) / kTile);
  context.parallel_tiles(bitext.size(), kTile, [&](int64_t begin, int64_t end, int index) {
    Worker& worker = workers[index];
    WordLinks edges;
    for (int64_t sentence = begin; sentence < end; ++sentence) {
      context.poll();
      if (const SentencePair pair = bitext[sentence]; !has_empty_side(pair)) {
        worker.features.read(bitext, sentence, every_link);
        collect(worker, pair, edges);
      }
      edges.offsets.push_back(std::ssize(edges.sources));
    }
    tiles[begin / kTile] = std::move(edges);
  });
  WordLinks whole;
  for (const WordLinks& tile : tiles) {
    for (const int64_t end : std::span(tile.offsets).subspan(1)) {
      whole.offsets.push_back(std::ssize(whole.sources) + end);
    }
    append(whole.sources, tile.sources);
    append(whole.targets, tile.targets);
    append(whole.values, tile.values);
  }
  return whole;
}

}  // namespace

WordLinks score_links(const BitextStatistics& statistics, std::span<const Stage> stages,
                      bool every_link, float floor, const Bitext& bitext, Context& context) {
  const auto collect = [&](Worker& worker, const SentencePair& pair, WordLinks& edges) {
    for (const Stage& stage : stages) {
      if (&stage != stages.data()) worker.pass_on();
      worker.run(stage, pair);
    }
    for (size_t k = 0; k < worker.scores.size(); ++k) {
      if (worker.scores[k] <= floor) continue;
      add_link(edges, worker.features.candidates()[k]);
      edges.values.push_back(worker.scores[k]);
    }
  };
  return for_each_pair(statistics, every_link, bitext, context, collect);
}

WordLinks describe_links(const BitextStatistics& statistics, std::span<const Stage> stages,
                         bool every_link, const Bitext& bitext, Context& context) {
  const auto collect = [&](Worker& worker, const SentencePair& pair, WordLinks& edges) {
    for (const Stage& stage : stages) {
      worker.run(stage, pair);
      worker.pass_on();
    }
    const auto& candidates = worker.features.candidates();
    for (const Link link : candidates) add_link(edges, link);
    const float* values = worker.features.values();
    edges.values.insert(edges.values.end(), values, values + candidates.size() * kFeatures);
  };
  return for_each_pair(statistics, every_link, bitext, context, collect);
}

}  // namespace interlign::words
