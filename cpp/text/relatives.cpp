#include "text/relatives.hpp"

#include <algorithm>

#include "runtime/rows.hpp"

namespace interlign {
namespace {

// A family shares all but a term's last character, but at least and at most this many.
constexpr int kShortestRoot = 3, kLongestRoot = 6;
constexpr float kLeastShare = 0.08f;

// Calls visit(prefix, characters) for each prefix that could be a root, then gives the length.
template <class Visit>
int for_each_root(std::string_view term, Visit&& visit) {
  if (term.empty() || (term[0] >= '0' && term[0] <= '9') || term.find(' ') != term.npos) return 0;
  int characters = 0;
  for (size_t end = 1; end <= term.size(); ++end) {
    if (end < term.size() && (term[end] & 0xC0) == 0x80) continue;
    ++characters;
    if (characters >= kShortestRoot && characters <= kLongestRoot) {
      visit(term.substr(0, end), characters);
    }
  }
  return characters;
}

}  // namespace

Csr<float> find_relatives(Context& context, const StringTable& terms,
                          std::span<const int32_t> wanted, std::span<const float> counts) {
  StringTable roots;
  std::vector<int32_t> root_of;
  for (const int32_t term : wanted) {
    std::string_view prefixes[kLongestRoot + 1];
    const int length =
        for_each_root(terms[term], [&](auto prefix, int n) { prefixes[n] = prefix; });
    const int kept = std::clamp(length - 1, kShortestRoot, kLongestRoot);
    root_of.push_back(length < kShortestRoot ? StringTable::kAbsent : roots.add(prefixes[kept]));
  }
  context.poll();

  std::vector<std::pair<int32_t, int32_t>> members;  // Root and term.
  std::vector<double> totals(roots.size());
  for (int32_t term = 0; term < terms.size(); ++term) {
    if (counts[term] <= 0) continue;
    for_each_root(terms[term], [&](std::string_view prefix, int) {
      const int32_t root = roots.find(prefix);
      if (root == StringTable::kAbsent) return;
      members.emplace_back(root, term);
      totals[root] += counts[term];
    });
  }
  const auto share = [&](const auto& member) {
    return static_cast<float>(counts[member.second] / totals[member.first]);
  };
  std::erase_if(members, [&](const auto& member) { return share(member) < kLeastShare; });
  std::sort(members.begin(), members.end());

  return build_rows<float>(
      context, std::ssize(wanted), terms.size(), 4096, [&](int64_t row, Csr<float>& out, int) {
        auto member = std::lower_bound(members.begin(), members.end(), std::pair(root_of[row], 0));
        for (; member != members.end() && member->first == root_of[row]; ++member) {
          out.indices.push_back(member->second);
          out.values.push_back(share(*member));
        }
      });
}

}  // namespace interlign
