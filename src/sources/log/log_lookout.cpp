#include "sources/log/log_lookout.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "sources/log/runs.hpp"

namespace postrider::detail {
namespace {

constexpr std::size_t most_holes = 500;

}  // namespace

bool LogLookout::finds_other_key(const Lease& lease, std::span<const std::string> keys) {
  if (!keys_.update(keys)) {
    passed_ = {};
    passed_through_ = next_hole_ = 0;
  }
  const Seq through = std::max(passed_through_, cursor_.high());
  KeySearch search{next_holes(through), {keys.begin(), keys.end()}, most_rows_};
  const bool has_more_holes = search.ranges.size() >= most_holes;
  const Seq after_holes = has_more_holes ? search.ranges.back().last + 1 : 0;
  search.ranges.push_back({through + 1, std::numeric_limits<Seq>::max()});

  const KeysFound found = log_.find_other_key(lease, search);
  for_each_run(found.passed, std::identity(), [this](Range run) { passed_.add(run); });
  const Seq last = found.passed.empty() ? 0 : found.passed.back();
  passed_through_ = std::max(passed_through_, last);
  const bool ended_in_holes = found.passed.size() >= most_rows_ && last <= through;
  if (!found.has_other && !ended_in_holes) next_hole_ = after_holes;
  return found.has_other;
}

std::vector<Range> LogLookout::next_holes(Seq through) const {
  std::vector<Range> holes;
  Seq from = std::max(next_hole_, cursor_.dormant_through() + 1);
  while (from <= through && holes.size() < most_holes) {
    const std::vector<Range> gap = cursor_.gaps().within({from, through}, 1);
    Range unread = gap.empty() ? Range{std::max(from, cursor_.high() + 1), through} : gap[0];
    const std::vector<Range> passed = passed_.within(unread, 1);
    from = (passed.empty() ? unread.last : passed[0].last) + 1;
    if (!passed.empty()) unread.last = passed[0].first - 1;
    if (unread.size() > 0) holes.push_back(unread);
  }
  return holes;
}

void LogLookout::forget(std::span<const SourceRow> rows) {
  if (passed_.empty()) return;
  for_each_run(rows, &SourceRow::seq, [this](Range run) { passed_.remove(run); });
}

void LogLookout::forget(std::span<const Range> runs) {
  for (const Range run : runs) passed_.remove(run);
}

}  // namespace postrider::detail
