#include "stores/sqlite/reads.hpp"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "sqlite_sql.hpp"
#include "stores/sqlite/destinations.hpp"
#include "stores/sqlite/functions.hpp"
#include "stores/sqlite/messages.hpp"

namespace postrider::sqlite {
namespace {

using detail::LogRow;
using detail::ParkedState;
using detail::Seq;

class Spending {
 public:
  explicit Spending(detail::Budget budget) : budget_(budget) {}

  void add(const Message* message) {
    ++spent_.rows;
    if (message != nullptr) spent_.bytes += message->payload.size();
  }

  [[nodiscard]] bool exhausted() const {
    return spent_.rows >= budget_.rows || (spent_.rows > 0 && spent_.bytes >= budget_.bytes);
  }

 private:
  detail::Budget budget_;
  detail::Budget spent_;
};

// With one writer at a time, every writer that a lane can know of has ended.
std::vector<detail::Range> ranges_to_read(const detail::LogRequest& request) {
  std::vector<detail::Range> ranges = request.unread.gaps;
  if (request.dormant_writers.empty()) {
    std::erase_if(ranges, [&](detail::Range gap) { return gap.last <= request.dormant_through; });
  }
  ranges.push_back({request.unread.high + 1, std::numeric_limits<Seq>::max()});
  return ranges;
}

class ParkedReader {
 public:
  ParkedReader(Executor& db, const detail::Claim& claim, const detail::ParkedRequest& request)
      : db_(db),
        claim_(claim),
        rows_per_key_(request.rows_per_key),
        in_memory_(request.in_memory.begin(), request.in_memory.end()),
        spending_(request.budget) {}

  detail::ParkedBatch read() && {
    const Time started = now();
    Statement row = db_.query(sql::due_rows, {claim_.destination.name, claim_.lane});
    while (row.next()) {
      if (in_memory_.contains(row.integer(0))) continue;
      const Duration wait = std::chrono::ceil<Duration>(row.time(6) - started);
      if (wait > Duration::zero() || spending_.exhausted()) {
        batch_.next_due_in = std::max(wait, Duration::zero());
        break;
      }
      take(row, row.integer(7) != 0);
      if (!row.is_null(5) && rows_per_key_ > 1) take_line(row.bytes(4), row.integer(5));
    }
    return std::move(batch_);
  }

 private:
  void take_line(const std::string& key, std::int64_t head_place) {
    Statement row = db_.query(sql::rows_behind, {claim_.destination.name, key, head_place});
    for (std::size_t taken = 1; taken < rows_per_key_ && !spending_.exhausted(); ++taken) {
      if (!row.next() || row.bytes(1) != to_string(ParkedState::blocked) ||
          in_memory_.contains(row.integer(0))) {
        return;
      }
      take(row, false);
    }
  }

  void take(const Statement& row, bool key_held) {
    const Seq seq = row.integer(0);
    auto [message, age] = parked_message(db_, claim_.destination.name, seq);
    batch_.rows.push_back({.seq = seq,
                           .state = detail::parse_parked_state(row.bytes(1)),
                           .attempts = static_cast<int>(row.integer(2)),
                           .unanswered = row.integer(3) != 0,
                           .key_held = key_held,
                           .message = std::move(message),
                           .age = age});
    spending_.add(batch_.rows.back().message.get());
  }

  Executor& db_;
  const detail::Claim& claim_;
  std::size_t rows_per_key_;
  std::unordered_set<Seq> in_memory_;
  Spending spending_;
  detail::ParkedBatch batch_;
};

}  // namespace

detail::LogBatch read_log(Executor& db, const detail::Claim& claim,
                          const detail::LogRequest& request) {
  detail::LogBatch batch{.last_drawn = checked_last_seq(db, request.unread.high)};
  Spending spending(request.budget);
  for (const auto& [first, last] : ranges_to_read(request)) {
    Statement found = db.query(
        sql::read_log, {claim.destination.name, claim.lane, claim.destination.lanes, first, last});
    while (!spending.exhausted() && found.next()) {
      LogRow row{found.integer(0), static_cast<LogRow::Kind>(found.integer(1))};
      if (row.kind == LogRow::Kind::ready) {
        auto [message, age] = logged_message(db, row.seq);
        row.message = std::move(message);
        row.age = age;
      }
      spending.add(row.message.get());
      batch.rows.push_back(std::move(row));
    }
    batch.cut_short = spending.exhausted();
    if (batch.cut_short) break;
  }
  return batch;
}

detail::ParkedBatch read_parked(Executor& db, const detail::Claim& claim,
                                const detail::ParkedRequest& request) {
  return ParkedReader(db, claim, request).read();
}

}  // namespace postrider::sqlite
