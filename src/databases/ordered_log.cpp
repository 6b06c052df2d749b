#include "databases/ordered_log.hpp"

#include <algorithm>
#include <limits>

#include "databases/cells.hpp"
#include "databases/lane_reads.hpp"

namespace postrider::detail {
namespace {

std::vector<Range> ranges_to_read(const LogRequest& request) {
  std::vector<Range> ranges = request.unread.gaps;
  if (!request.skips_tail)
    ranges.push_back({request.unread.high + 1, std::numeric_limits<Seq>::max()});
  return ranges;
}

/// For a number that is not beyond the last of them.
bool is_among(const std::vector<Range>& ranges, Seq seq) {
  return seq >= std::ranges::lower_bound(ranges, seq, {}, &Range::last)->first;
}

/// A backlog leaves many gaps close together, between the rows of other lanes.
std::vector<Range> spans_over(const std::vector<Range>& ranges) {
  std::vector<Range> spans;
  for (const Range range : ranges) {
    const bool is_near = !spans.empty() && range.first - spans.back().last <= 256;
    (is_near ? spans.back() : spans.emplace_back(range)).last = range.last;
  }
  return spans;
}

/// A lane that takes every row gets the small messages along with their kinds. Any other message is
/// fetched once it is known to be wanted, and to fit into the budget.
class LogRead {
 public:
  LogRead(const Work& work, const Lease& lease, const LogRequest& request)
      : work_(work),
        lease_(lease),
        ranges_(ranges_to_read(request)),
        limit_(std::min<std::size_t>(request.budget.rows, 10'000)),
        takes_all_(lease.claim.destination.lanes == 1 && lease.claim.destination.types.empty()),
        small_bytes_(as_limit(request.budget.bytes / std::max<std::size_t>(limit_, 1))),
        spending_(request.budget) {}

  /// No row of the snapshot is beyond `last`.
  LogRows read_through(Seq last) && {
    int queries = 0;
    for (Range span : spans_over(ranges_)) {
      span.last = std::min(span.last, last);
      for (bool has_more = true; has_more && span.first <= span.last && !found_.cut_short;) {
        has_more = read_from(span);
        found_.cut_short =
            spending_.exhausted() || (++queries >= most_queries_in_a_read && !found_.rows.empty());
      }
    }
    auto messages = read_messages(work_, "log/messages", unfetched_);
    if (messages.size() != unfetched_.size()) throw_vanished();
    for (SourceRow& row : found_.rows) {
      if (auto stored = messages.extract(row.seq)) fill(row, std::move(stored.mapped()));
    }
    found_.last_drawn = last;
    return std::move(found_);
  }

 private:
  static void fill(SourceRow& row, StoredMessage stored) {
    row.message = std::move(stored.message);
    row.age = stored.age;
  }

  /// Moves the span's start past what it has read, and says whether more may follow.
  bool read_from(Range& span) {
    std::size_t found = 0;
    const Claim& claim = lease_.claim;
    work_.scan(takes_all_ ? "log/kinds_and_messages" : "log/kinds",
               {lease_.destination_id, claim.lane, claim.destination.lanes, span.first, span.last,
                limit_, small_bytes_},
               [&](const Row& row) {
                 ++found;
                 span.first = row[0].integer() + 1;
                 take_if_unread(row);
                 return !spending_.exhausted();
               });
    return found == limit_;
  }

  void take_if_unread(const Row& cells) {
    SourceRow row{cells[0].integer(), static_cast<SourceRow::Kind>(cells[1].integer())};
    if (!is_among(ranges_, row.seq)) return;
    if (row.kind == SourceRow::Kind::held) row.held_key = Cells(cells, 3).text();
    const bool is_ready = row.kind == SourceRow::Kind::ready;
    const std::int64_t bytes = is_ready ? cells[2].integer() : 0;
    if (is_ready && takes_all_ && bytes <= small_bytes_) {
      Cells message(cells, 4);
      fill(row, stored_message(work_, message));
    } else if (is_ready) {
      unfetched_.push_back(row.seq);
    }
    found_.rows.push_back(std::move(row));
    spending_.add(bytes);
  }

  const Work& work_;
  const Lease& lease_;
  std::vector<Range> ranges_;
  std::size_t limit_;
  bool takes_all_;
  std::int64_t small_bytes_;  ///< messages of this size cannot overrun the budget together
  Spending spending_;
  std::vector<Seq> unfetched_;
  LogRows found_;
};

}  // namespace

std::optional<LogRows> OrderedLog::read(const Lease& lease, const LogRequest& request) {
  if (!request.skips_tail)
    engine_.number_for_read(request.unread.high + as_limit(request.budget.rows));
  const Work work = engine_.begin_read(Caller::relay);
  if (!holds(work, lease)) return std::nullopt;
  const Seq last = engine_.checked_last_seq(work, request.unread.high);
  return LogRead(work, lease, request).read_through(last);
}

KeysFound OrderedLog::find_other_key(const Lease& lease, const KeySearch& search) {
  engine_.number_for_read(std::numeric_limits<Seq>::max());
  const Work work = engine_.begin_read(Caller::relay);
  const Claim& claim = lease.claim;
  KeysFound found;
  const auto goes_on = [&] { return !found.has_other && found.passed.size() < search.most_rows; };
  for (Range span : spans_over(search.ranges)) {
    for (std::size_t rows = search.most_rows; rows == search.most_rows && goes_on();) {
      rows = 0;
      work.scan("log/keys",
                {lease.destination_id, claim.lane, claim.destination.lanes, span.first, span.last,
                 search.most_rows},
                [&](const Row& row) {
                  ++rows;
                  const Seq seq = row[0].integer();
                  span.first = seq + 1;
                  if (!is_among(search.ranges, seq)) return true;
                  found.has_other =
                      row[1].boolean() &&
                      (row[2].is_null() || std::ranges::count(search.keys, row[2].text()) == 0);
                  if (!found.has_other) found.passed.push_back(seq);
                  return goes_on();
                });
    }
  }
  return found;
}

std::vector<DelayedRun> OrderedLog::delayed_runs(Range seqs, RunLength length) {
  RunFinder finder(length);
  engine_.begin_read(Caller::relay)
      .scan("log/delayed", {seqs.first, seqs.last}, [&](const Row& row) {
        finder.add(row[0].integer(), Duration(row[1].is_null() ? 0 : row[1].integer()));
        return true;
      });
  return finder.finish();
}

}  // namespace postrider::detail
