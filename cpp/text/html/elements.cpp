#include "text/html/elements.hpp"

#include <unordered_map>

namespace interlign::html {

Element element_named(string_view name) {
  static const auto elements = [] {
    std::unordered_map<string_view, Element> table;
    const auto kind = [&](Kind kind, string_view names) {
      for_each_word(names, [&](string_view word) { table[word].kind = kind; });
    };
    const auto flag = [&](Flag flag, string_view names) {
      for_each_word(names, [&](string_view word) { table[word].flags |= flag; });
    };
    kind(kBlock,
         "address blockquote br button caption center dd details dialog dir div dl dt fieldset "
         "figcaption figure form hgroup hr legend li menu nav ol option p search summary table td "
         "textarea th tr ul");
    kind(kChrome, "aside footer header");
    kind(kContent, "article main section");
    kind(kHeading, "h1 h2 h3 h4 h5 h6");
    kind(kPre, "listing plaintext pre xmp");
    kind(kCode, "code kbd samp tt x-code x-tt");
    kind(kLink, "a");
    kind(kSkip,
         "annotation datalist iframe noembed noframes noscript rp rt script select style svg "
         "template title");
    flag(kVoid,
         "area base basefont bgsound br col embed frame hr img input keygen link meta param source "
         "track wbr");
    flag(kRaw, "iframe noembed noframes noscript plaintext script style xmp");
    flag(kOptionalEnd, "a colgroup option p tbody td tfoot th thead tr");
    flag(kItem, "dd dt li rp rt");  // The next of its kind ends one.
    flag(kFormatting, "b big code em font i nobr s small strike strong tt u");
    return table;
  }();
  const auto found = elements.find(name);
  return found == elements.end() ? Element{} : found->second;
}

}  // namespace interlign::html
