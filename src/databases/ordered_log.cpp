#include "databases/ordered_log.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

#include "databases/cells.hpp"
#include "databases/common_reads.hpp"
#include "databases/lane_reads.hpp"
#include "databases/ordered_scan.hpp"

namespace postrider::detail {
namespace {

void fill(SourceRow& row, StoredMessage stored) {
  row.message = std::move(stored.message);
  row.age = stored.age;
}

/// A lane that takes every row gets the small messages along with their kinds. Any other message is
/// fetched once it is known to be wanted, and to fit into the budget.
LogRows read_through(const Work& work, const Lease& lease, const LogRequest& request, Seq last) {
  const bool takes_all =
      lease.claim.destination.lanes == 1 && lease.claim.destination.types.empty();
  const UnreadScan scan(work, request);
  LogRows found{.last_drawn = last};
  std::vector<Seq> unfetched;
  std::size_t bytes_in_all = 0;
  const auto take = [&](const Row& cells) {
    SourceRow& row = found.rows.emplace_back(
        SourceRow{cells[0].integer(), static_cast<SourceRow::Kind>(cells[1].integer())});
    if (row.kind == SourceRow::Kind::held) row.held_key = Cells(cells, 3).text();
    if (row.kind != SourceRow::Kind::ready) return std::int64_t{0};
    const std::int64_t bytes = cells[2].integer();
    bytes_in_all += static_cast<std::size_t>(bytes);
    if (takes_all && bytes <= scan.small_bytes()) {
      Cells message(cells, 4);
      fill(row, stored_message(work, message));
    } else {
      unfetched.push_back(row.seq);
    }
    return bytes;
  };
  found.cut_short = scan.run(takes_all ? "log/kinds_and_messages" : "log/kinds", lease, last, take);
  if (!unfetched.empty()) request.budget.require_room(bytes_in_all);
  auto messages = read_messages(work, "log/messages", unfetched);
  if (messages.size() != unfetched.size()) throw_vanished();
  for (SourceRow& row : found.rows) {
    if (auto stored = messages.extract(row.seq)) fill(row, std::move(stored.mapped()));
  }
  return found;
}

/// From `log/kinds_and_messages`, whose kind is for one lane only.
CommonRow to_common_row(const Work& work, const Row& cells, std::int64_t small_bytes,
                        LaneNumbers& numbers) {
  CommonRow row{.seq = cells[0].integer()};
  row.lane_number = cells[3].is_null() ? row.seq : numbers.of(row.seq, cells[3].text());
  Cells times(cells, cells.size() - 2);
  const std::optional<Time> not_before = times.maybe_time();
  row.is_delayed = not_before && *not_before > times.time();
  row.is_whole = cells[2].integer() <= small_bytes;
  Cells message(cells, 4);
  if (row.is_whole) {
    StoredMessage stored = stored_message(work, message);
    row.message = std::move(stored.message);
    row.age = stored.age;
  } else {
    row.message = std::make_shared<Message>(Message{.id = message.text(),
                                                    .type = message.text(),
                                                    .schema_version = message.small(),
                                                    .key = message.maybe_text()});
  }
  return row;
}

}  // namespace

std::optional<LogRows> OrderedLog::read(const Lease& lease, const LogRequest& request) {
  if (!request.skips_tail)
    engine_.number_for_read(request.unread.high + as_limit(request.budget.rows));
  const Work work = engine_.begin_read(Caller::relay);
  if (!holds(work, lease)) return std::nullopt;
  const Seq last = engine_.checked_last_seq(work, request.unread.high);
  return read_through(work, lease, request, last);
}

std::optional<CommonRows> OrderedLog::read_for_all(std::span<const Lease> leases,
                                                   const LogRequest& request) {
  engine_.number_for_read(request.unread.high + as_limit(request.budget.rows));
  const Work work = engine_.begin_read(Caller::relay);
  std::vector<Row> summaries;
  for (const std::string& id : destinations_with(leases)) {
    Result summary = work.query("log/summary", {id, most_keys_in_a_summary + 1});
    std::ranges::move(summary.rows, std::back_inserter(summaries));
  }
  CommonRows found{.summaries = summaries_for(leases, summaries, work.life())};
  if (!found.summaries.front()) return std::nullopt;
  found.last_drawn = engine_.checked_last_seq(work, request.unread.high);

  const UnreadScan scan(work, request);
  const Lease only_lane{.destination_id = leases.front().destination_id};  // spares the hashing
  LaneNumbers numbers(leases);
  found.cut_short =
      scan.run("log/kinds_and_messages", only_lane, found.last_drawn, [&](const Row& cells) {
        found.rows.push_back(to_common_row(work, cells, scan.small_bytes(), numbers));
        return std::ssize(found.rows.back().message->payload);
      });
  return found;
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
