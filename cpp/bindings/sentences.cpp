#include "bindings/common.hpp"
#include "sentences/align.hpp"
#include "sentences/description.hpp"
#include "sentences/learn.hpp"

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

  Texts texts(const py::handle& texts) {
    return {lists(texts.attr("terms")), span<float>(texts, "lengths"),
            span<uint8_t>(texts, "shapes"), span<int64_t>(texts, "documents")};
  }
  Language language(const py::handle& side) {
    return {matrices_.emplace_back(side.attr("links")).view(), span<float>(side, "miss"),
            span<float>(side, "frequency"), span<float>(side, "join"),
            span<uint8_t>(side, "is_number")};
  }
  Model model(const py::handle& model) {
    const auto number = [&](const char* name) { return model.attr(name).cast<float>(); };
    const py::sequence sides(model.attr("sides"));
    return {{language(sides[0]), language(sides[1])},
            matrix_of(array<float>(model, "sizes")),
            matrix_of(array<float>(model, "endings")),
            number("log_length_ratio"),
            number("length_spread"),
            network(model.attr("network"))};
  }
  Network network(const py::handle& network) {
    return {matrix_of(array<float>(network, "weights")), span<float>(network, "bias"),
            span<float>(network, "output")};
  }

 private:
  std::vector<py::object> kept_;
  std::vector<CsrArgument<float>> matrices_;
};

// Gives five numbers for each bead (document, source, size, target, size), the beads' scores, and
// whether each document pair is monotone.
py::tuple align_documents(const py::object& source, const py::object& target,
                          const py::object& weights, int threads) {
  Borrowed borrowed;
  const std::array texts{borrowed.texts(source), borrowed.texts(target)};
  const Model model = borrowed.model(weights);
  std::vector<int32_t> beads;
  std::vector<float> scores;
  std::vector<uint8_t> monotone;
  run(threads, [&](Context& context) {
    for (const Alignment& alignment : align(context, texts, model)) {
      const auto document = static_cast<int32_t>(monotone.size());
      for (const Bead& b : alignment.beads) {
        beads.insert(beads.end(), {document, b.source, b.source_size, b.target, b.target_size});
        scores.push_back(b.score);
      }
      monotone.push_back(alignment.monotone);
    }
  });
  return py::make_tuple(to_array(std::move(beads)), to_array(std::move(scores)),
                        to_array(std::move(monotone)));
}

// For fitting the network: three numbers for each candidate (document, source, target), and its
// features.
py::tuple describe_candidates(const py::object& source, const py::object& target,
                              const py::object& weights) {
  Borrowed borrowed;
  const std::array texts{borrowed.texts(source), borrowed.texts(target)};
  const Model model = borrowed.model(weights);
  std::vector<int32_t> places;
  std::vector<float> features;
  run(1, [&](Context& context) {
    PairReader reader(texts, model);
    for (int32_t document = 0; document + 1 < std::ssize(texts[0].documents); ++document) {
      const Pair& pair = reader.read(document);
      for (const auto& one :
           describe(context, find_candidates(context, pair, model), pair, model)) {
        places.insert(places.end(), {document, one.source, one.target});
        features.insert(features.end(), one.features.begin(), one.features.end());
      }
    }
  });
  return py::make_tuple(to_array(std::move(places)), to_array(std::move(features)));
}

py::tuple learn(const py::object& holders, const py::object& other, const py::object& prior,
                const Array<float>& frequency, float prior_weight, int threads) {
  Borrowed borrowed;
  const ListsView beads = borrowed.lists(holders), terms = borrowed.lists(other);
  const CsrArgument<float> rows(prior);
  return to_arrays(run(threads, [&](Context& context) {
    return learn_translations(context, beads, terms, rows.view(), span_of(frequency), prior_weight);
  }));
}

}  // namespace

void register_sentences(py::module_ module) {
  module.def("align", &align_documents);
  module.def("describe", &describe_candidates);
  module.def("learn_translations", &learn);
}

}  // namespace interlign::bindings
