#include "sources/log/sharing/bridges.hpp"

#include <algorithm>

namespace postrider::detail {

void Bridges::note(const Portion& portion) {
  if (portion.seen.empty()) return;
  const std::vector<SourceRow>& rows = portion.found.rows;
  auto run = portion.seen.begin();
  for (std::size_t at = 1; at < rows.size(); ++at) {
    const Range bridge{rows[at - 1].seq, rows[at].seq};
    while (run->last < bridge.last) ++run;
    if (bridge.size() > 2 && run->first <= bridge.first) bridges_.push_back(bridge);
  }
}

std::vector<Range> Bridges::among(std::span<const Seq> unsettled) {
  std::erase_if(bridges_, [unsettled](Range bridge) {
    return !std::ranges::binary_search(unsettled, bridge.first) ||
           !std::ranges::binary_search(unsettled, bridge.last);
  });
  std::vector<Range> gaps;
  for (const Range bridge : bridges_) {
    if (gaps.empty() || gaps.back().last != bridge.first) gaps.push_back(bridge);
    gaps.back().last = bridge.last;
  }
  return gaps;
}

}  // namespace postrider::detail
