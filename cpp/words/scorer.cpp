#include "words/scorer.hpp"

#include "runtime/rows.hpp"

namespace interlign::words {
namespace {

constexpr int kTile = 64;

class Worker {
 public:
  explicit Worker(const Statistics& statistics) : features(statistics) {}

  void run(const Network& network, const SentencePair& pair) {
    const auto& candidates = features.candidates();
    const int count = static_cast<int>(candidates.size());
    const int rows = (count + kRowBlock - 1) / kRowBlock * kRowBlock;
    const float* input = features.values();
    int depth = kFeatures;
    for (size_t index = 0; index < network.layers.size(); ++index) {
      const Layer& layer = network.layers[index];
      const int width = static_cast<int>(layer.bias.size());
      auto& output = hidden_[index % 2];
      output.resize(std::max(output.size(), static_cast<size_t>(rows) * width));
      for (int k = 0; k < rows; ++k)
        std::ranges::copy(layer.bias, &output[static_cast<size_t>(k) * width]);
      if (index == 0) add_words(network, pair, output.data());
      const Product product{input, layer.weights.data, output.data(), rows, depth, width};
      dispatch([&](auto isa) { multiply<isa()>(product); });
      input = output.data();
      depth = width;
    }
    scores.resize(count);
    dispatch(
        [&](auto isa) { weigh<isa()>(input, network.output.data(), count, depth, scores.data()); });
    for (int k = 0; k < count; ++k) {
      scores[k] += network.output[depth];
      const int32_t a = pair[0].word(candidates[k].source), b = pair[1].word(candidates[k].target);
      if (a < network.word_pairs.rows && b < network.word_pairs.cols)
        scores[k] += network.word_pairs(a, b);
    }
  }

  void pass_on() {
    for (float& score : scores) score = 1 / (1 + std::exp(-std::clamp(score, -20.0f, 20.0f)));
    features.surround(scores);
  }

  Features features;
  std::vector<float> scores;

 private:
  void add_words(const Network& network, const SentencePair& pair, float* output) const {
    for (int side = 0; side < 2; ++side) {
      const auto& words = network.words[side];
      if (words.rows == 0) continue;
      float* row = output;
      for (const Link link : features.candidates()) {
        const int32_t word = pair[side].word(side == 0 ? link.source : link.target);
        if (word < words.rows) {
          for (int64_t k = 0; k < words.cols; ++k) row[k] += words(word, k);
        }
        row += words.cols;
      }
    }
  }

  std::array<std::vector<float>, 2> hidden_;
};

template <class T>
void append(std::vector<T>& whole, const std::vector<T>& part) {
  whole.insert(whole.end(), part.begin(), part.end());
}

void add_link(Edges& edges, Link link) {
  edges.sources.push_back(link.source);
  edges.targets.push_back(link.target);
}

// Calls collect(worker, pair, edges) once the worker has read the pair, and joins the results.
template <class Collect>
Edges for_each_pair(const Statistics& statistics, bool every_link, const Bitext& bitext,
                    Context& context, const Collect& collect) {
  PerWorker<Worker> workers(context, [&] { return Worker(statistics); });
  std::vector<Edges> tiles((bitext.size() + kTile - 1) / kTile);
  context.parallel_tiles(bitext.size(), kTile, [&](int64_t begin, int64_t end, int index) {
    Worker& worker = workers[index];
    Edges edges;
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
  Edges whole;
  for (const Edges& tile : tiles) {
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

Edges score_links(const Statistics& statistics, std::span<const Network> stages, bool every_link,
                  float floor, const Bitext& bitext, Context& context) {
  const auto collect = [&](Worker& worker, const SentencePair& pair, Edges& edges) {
    for (const Network& network : stages) {
      if (&network != stages.data()) worker.pass_on();
      worker.run(network, pair);
    }
    for (size_t k = 0; k < worker.scores.size(); ++k) {
      if (worker.scores[k] <= floor) continue;
      add_link(edges, worker.features.candidates()[k]);
      edges.values.push_back(worker.scores[k]);
    }
  };
  return for_each_pair(statistics, every_link, bitext, context, collect);
}

Edges describe_links(const Statistics& statistics, std::span<const Network> stages, bool every_link,
                     const Bitext& bitext, Context& context) {
  const auto collect = [&](Worker& worker, const SentencePair& pair, Edges& edges) {
    for (const Network& network : stages) {
      worker.run(network, pair);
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
