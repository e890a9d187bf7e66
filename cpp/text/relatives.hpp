// Terms that differ only in their endings, which a stemmer or a prefix has failed to join.
#pragma once

#include <span>

#include "runtime/context.hpp"
#include "runtime/views.hpp"
#include "text/string_table.hpp"

namespace interlign {

// For each wanted term, the commonest terms that begin as it does, each with its share of that
// family's count. Terms with a count of 0, numbers and phrases belong to no family.
Csr<float> find_relatives(Context& context, const StringTable& terms,
                          std::span<const int32_t> wanted, std::span<const float> counts);

}  // namespace interlign
