#pragma once

#include <span>
#include <vector>

#include "sources/log/sharing/block.hpp"

namespace postrider::detail {

/// The rows of other lanes between two of one's own. While both of those are unsettled, they are
/// stored as one gap with all between them. Otherwise each message in flight would be a gap.
class Bridges {
 public:
  void note(const Portion& portion);

  /// Gives the gaps that it makes among these ascending numbers, and forgets all other bridges.
  std::vector<Range> among(std::span<const Seq> unsettled);

 private:
  std::vector<Range> bridges_;  ///< from one own row to the next
};

}  // namespace postrider::detail
