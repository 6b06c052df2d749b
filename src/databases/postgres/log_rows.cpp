#include "databases/postgres/log_rows.hpp"

#include <utility>

#include <postrider/errors.hpp>

#include "databases/common_reads.hpp"
#include "message/headers.hpp"

namespace postrider::postgres {
namespace {

using namespace detail;

/// One row of the answer.
class LogRow {
 public:
  LogRow(const Rows& rows, int row) : rows_(rows), row_(row) {}

  [[nodiscard]] Seq seq() const { return rows_.integer(row_, 0); }
  [[nodiscard]] SourceRow::Kind kind() const {
    return static_cast<SourceRow::Kind>(rows_.integer(row_, 1));
  }
  [[nodiscard]] std::optional<std::string> key() const { return rows_.optional_text(row_, 5); }
  [[nodiscard]] std::size_t left_out_bytes() const {
    return static_cast<std::size_t>(rows_.integer(row_, 13));
  }
  [[nodiscard]] Time waiting_since() const { return rows_.time(row_, 14); }

  [[nodiscard]] std::shared_ptr<Message> message() const {
    const bool binary = rows_.is_null(row_, 11);
    return std::make_shared<Message>(
        Message{.id = rows_.uuid_or_text(row_, 2),
                .type = rows_.text(row_, 3),
                .schema_version = static_cast<int>(rows_.integer(row_, 4)),
                .key = key(),
                .payload = rows_.text(row_, binary ? 12 : 11),
                .binary = binary,
                .content_type = rows_.text(row_, 6),
                .headers = decode_headers(rows_.view(row_, 7)),
                .trace = TraceContext::parse(rows_.view(row_, 8), rows_.view(row_, 9)),
                .occurred_at = rows_.time(row_, 10)});
  }

 private:
  const Rows& rows_;
  int row_;
};

/// `make` gives each row, from the database's present time, until `is_spent`.
template <class Read, class Make, class IsSpent>
Read decode(const Rows& rows, Budget budget, const Make& make, const IsSpent& is_spent) {
  const int last = rows.size() - 1;
  const Time now = LogRow(rows, last).waiting_since();
  Read read{.last_drawn = LogRow(rows, last).seq()};
  if (!rows.is_null(last, 15))
    read.ended_writer = static_cast<std::uint64_t>(rows.integer(last, 15));
  read.rows.reserve(static_cast<std::size_t>(last));
  for (int row = 0; row < last && !is_spent(); ++row) {
    auto made = make(LogRow(rows, row), now);
    if (row > 0 && made.seq <= read.rows.back().seq)
      throw IntegrityError("PostgreSQL has returned the outbox's rows out of order");
    read.rows.push_back(std::move(made));
  }
  read.cut_short = read.rows.size() >= budget.rows || is_spent();
  return read;
}

}  // namespace

LogRows to_log_rows(const Rows& rows, Budget budget, Unfilled& unfilled) {
  const auto make = [&unfilled](const LogRow& row, Time now) {
    SourceRow found{row.seq(), row.kind()};
    if (found.kind == SourceRow::Kind::held) found.held_key = row.key();
    if (found.kind != SourceRow::Kind::ready) return found;
    auto message = row.message();
    const std::size_t left_out = row.left_out_bytes();
    unfilled.bytes_in_all += message->payload.size() + left_out;
    if (left_out > 0) unfilled.messages.emplace(found.seq, message);
    found.message = std::move(message);
    found.age = now - row.waiting_since();
    return found;
  };
  return decode<LogRows>(rows, budget, make, [&] { return unfilled.bytes_in_all >= budget.bytes; });
}

CommonRows to_common_rows(const Rows& rows, Budget budget, std::span<const Lease> leases) {
  LaneNumbers numbers(leases);
  const auto make = [&numbers](const LogRow& row, Time now) {
    CommonRow found{.seq = row.seq(),
                    .message = row.message(),
                    .is_delayed = row.kind() == SourceRow::Kind::delayed};
    found.lane_number = numbers.of(found.seq, found.message->key);
    found.is_whole = !found.is_delayed && row.left_out_bytes() == 0;
    if (found.is_whole) found.age = now - row.waiting_since();
    return found;
  };
  return decode<CommonRows>(rows, budget, make, [] { return false; });
}

}  // namespace postrider::postgres
