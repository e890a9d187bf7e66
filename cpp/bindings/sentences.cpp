#include <pybind11/stl.h>

#include "bindings/common.hpp"
#include "bindings/nn.hpp"
#include "sentences/align.hpp"
#include "sentences/features.hpp"
#include "sentences/segment.hpp"

namespace interlign::bindings {
namespace {

using namespace interlign::sentences;

// Reads the attributes of Python objects as views, and keeps their arrays alive.
class Borrowed {
 public:
  template <class T>
  Array<T> array(const py::handle& owner, const char* name) {
    Array<T> values(owner.attr(name));
    kept_.push_back(values);
    return values;
  }
  template <class T>
  std::span<const T> span(const py::handle& owner, const char* name) {
    return span_of(array<T>(owner, name));
  }
  ListsView lists(const py::handle& lists) {
    return {span<int32_t>(lists, "ids"), span<int64_t>(lists, "offsets")};
  }

  std::array<SentenceBatch, 2> batches(const py::sequence& sides) {
    const auto batch = [&](const py::object& side) {
      return SentenceBatch{lists(side.attr("terms")), span<float>(side, "lengths"),
                           span<uint8_t>(side, "shapes"), span<int64_t>(side, "digits"),
                           span<int64_t>(side, "documents")};
    };
    return {batch(sides[0]), batch(sides[1])};
  }

  SentenceModel model(const py::handle& model) {
    const auto side = [&](int k) {
      const py::object own = py::sequence(model.attr("sides"))[k];
      return SideModel{matrices_.emplace_back(own.attr("links")).view(),
                       span<float>(own, "miss"),
                       span<float>(own, "frequency"),
                       span<uint8_t>(own, "is_number"),
                       span<float>(own, "join"),
                       span<float>(own, "skip")};
    };
    const auto gaps = [&](int k) {
      const py::object own = py::sequence(model.attr("gaps"))[k];
      const auto both = [&](const char* name) {
        return own.attr(name).cast<std::array<float, 2>>();
      };
      return GapModel{both("skip"), both("open"), both("extend"), own.attr("bead").cast<float>(),
                      own.attr("paired").cast<float>()};
    };
    const py::object config = model.attr("config");
#define FIELD(name) .name = config.attr(#name).cast<float>()
    return {{side(0), side(1)},
            matrix_of(array<float>(model, "sizes")),
            matrix_of(array<float>(model, "endings")),
            matrix_of(array<float>(model, "boundaries")),
            {gaps(0), gaps(1)},
            model.attr("log_length_ratio").cast<float>(),
            model.attr("length_spread").cast<float>(),
            network_of(model.attr("network")),
            {FIELD(lexical_weight),       FIELD(positional_weight), FIELD(diagonal_share),
             FIELD(diagonal_width),       FIELD(diagonal_slack),    FIELD(length_weight),
             FIELD(length_noise),         FIELD(number_conflict),   FIELD(number_subset),
             FIELD(number_missing),       FIELD(background_terms),  FIELD(document_prior_beads),
             FIELD(least_bead_posterior), FIELD(least_anchored),    FIELD(least_known),
             FIELD(whole_coverage),       FIELD(partial_coverage),  FIELD(related_rate),
             FIELD(least_translated),     FIELD(monotone_log_prior)}};
#undef FIELD
  }

 private:
  std::vector<py::object> kept_;
  std::vector<CsrArgument<float>> matrices_;
};

// Gives five numbers for each bead (document, starts, sizes), the beads' scores, each document
// pair's kind, and the log likelihood ratio of them all.
py::tuple align_documents(const py::sequence& sides, const py::object& weights, int mode,
                          int threads) {
  Borrowed borrowed;
  const auto batches = borrowed.batches(sides);
  const SentenceModel model = borrowed.model(weights);
  std::vector<int32_t> beads;
  std::vector<float> scores;
  std::vector<uint8_t> kinds;
  double log_ratio = 0;
  run(threads, [&](Context& context) {
    for (const Alignment& alignment : align(context, batches, model, static_cast<Mode>(mode))) {
      const auto document = static_cast<int32_t>(kinds.size());
      for (const Bead& b : alignment.beads) {
        beads.insert(beads.end(), {document, b.start[0], b.start[1], b.size[0], b.size[1]});
        scores.push_back(b.score);
      }
      kinds.push_back(alignment.kind);
      log_ratio += alignment.log_ratio;
    }
  });
  return py::make_tuple(to_array(std::move(beads)), to_array(std::move(scores)),
                        to_array(std::move(kinds)), log_ratio);
}

// Gives three numbers for each candidate that has a chance (document, source, target), and its
// features. `given` has the candidates of the only document, as rows of source and target.
py::tuple candidate_features(const py::sequence& sides, const py::object& weights,
                             const std::optional<Array<int32_t>>& given, int threads) {
  Borrowed borrowed;
  const auto batches = borrowed.batches(sides);
  const SentenceModel model = borrowed.model(weights);
  const auto rows = given ? matrix_of(*given) : MatrixView<const int32_t>();
  std::vector<int32_t> places;
  std::vector<float> features;
  run(threads, [&](Context& context) {
    PairReader reader(batches, model);
    for (int32_t document = 0; document + 1 < std::ssize(batches[0].documents); ++document) {
      const DocumentPair& pair = reader.read(document);
      std::vector<Candidate> candidates;
      for (int64_t k = 0; k < rows.rows; ++k) candidates.push_back({rows(k, 0), rows(k, 1), 0});
      if (given) {
        score_candidates(context, candidates, pair, model);
      } else {
        candidates = find_candidates(context, pair, model);
      }
      const auto found = compute_features(context, candidates, pair, model);
      for (const Candidate& one : found.candidates)
        places.insert(places.end(), {document, one.source, one.target});
      features.insert(features.end(), found.features.begin(), found.features.end());
    }
  });
  return py::make_tuple(to_array(std::move(places)), to_array(std::move(features)));
}

py::tuple segment_texts(const std::vector<py::bytes>& texts, const py::object& rules,
                        bool presplit) {
  Borrowed borrowed;
  const std::vector<std::string_view> views(texts.begin(), texts.end());
  const SegmentationRules own{
      borrowed.span<uint8_t>(rules, "glyphs"),        borrowed.span<uint8_t>(rules, "typed_stops"),
      rules.attr("words").cast<const StringTable&>(), borrowed.span<uint8_t>(rules, "roles"),
      rules.attr("ordinal_periods").cast<bool>(),     presplit};
  Segments out = run(1, [&](Context& context) { return segment(context, views, own); });
  return py::make_tuple(py::bytes(out.text), to_array(std::move(out.shapes)),
                        to_array(std::move(out.text_offsets)),
                        to_array(std::move(out.sentence_offsets)));
}

}  // namespace

void register_sentences(py::module_ module) {
  using namespace py::literals;
  module.attr("FEATURES") = py::tuple(py::cast(feature_names()));
  module.def("align", &align_documents, "sides"_a, "model"_a, "mode"_a, "threads"_a);
  module.def("features", &candidate_features, "sides"_a, "model"_a, "candidates"_a, "threads"_a);
  module.def("segment", &segment_texts, "texts"_a, "rules"_a, "presplit"_a);
}

}  // namespace interlign::bindings
