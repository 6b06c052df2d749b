#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "lane/position.hpp"

namespace postrider::detail {

/// Calls `take` with each run of consecutive numbers, which keeps a busy read cheap.
template <class Items, class SeqOf, class Take>
void for_each_run(const Items& items, SeqOf seq_of, Take take) {
  Range run{1, 0};
  for (const auto& item : items) {
    const Seq seq = std::invoke(seq_of, item);
    if (seq != run.last + 1) take(std::exchange(run, {seq, seq}));
    run.last = seq;
  }
  take(run);
}

/// For numbers that come in ascending order.
inline void append_to_runs(std::vector<Range>& runs, Seq seq) {
  if (runs.empty() || runs.back().last + 1 != seq) runs.push_back({seq, seq});
  runs.back().last = seq;
}

}  // namespace postrider::detail
