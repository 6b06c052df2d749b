#include "databases/ordered_scan.hpp"

#include <algorithm>
#include <limits>

#include "databases/lane_reads.hpp"

namespace postrider::detail {

bool is_among(const std::vector<Range>& ranges, Seq seq) {
  return seq >= std::ranges::lower_bound(ranges, seq, {}, &Range::last)->first;
}

std::vector<Range> spans_over(const std::vector<Range>& ranges) {
  std::vector<Range> spans;
  for (const Range range : ranges) {
    const bool is_near = !spans.empty() && range.first - spans.back().last <= 256;
    (is_near ? spans.back() : spans.emplace_back(range)).last = range.last;
  }
  return spans;
}

UnreadScan::UnreadScan(const Work& work, const LogRequest& request)
    : work_(work),
      budget_(request.budget),
      ranges_(request.unread.gaps),
      limit_(std::min<std::size_t>(budget_.rows, 10'000)),
      small_bytes_(as_limit(budget_.bytes / std::max<std::size_t>(limit_, 1))) {
  if (!request.skips_tail)
    ranges_.push_back({request.unread.high + 1, std::numeric_limits<Seq>::max()});
}

bool UnreadScan::run(std::string_view path, const Lease& lease, Seq last, const Take& take) const {
  Spending spending(budget_);
  bool has_taken = false;
  int queries = 0;
  for (Range span : spans_over(ranges_)) {
    span.last = std::min(span.last, last);
    for (std::size_t rows = limit_; rows == limit_ && span.first <= span.last;) {
      rows = 0;
      work_.scan(path,
                 {lease.destination_id, lease.claim.lane, lease.claim.destination.lanes, span.first,
                  span.last, limit_, small_bytes_},
                 [&](const Row& row) {
                   ++rows;
                   const Seq seq = row[0].integer();
                   span.first = seq + 1;
                   if (!is_among(ranges_, seq)) return true;
                   spending.add(take(row));
                   has_taken = true;
                   return !spending.exhausted();
                 });
      if (spending.exhausted() || (++queries >= most_queries_in_a_read && has_taken)) return true;
    }
  }
  return false;
}

}  // namespace postrider::detail
