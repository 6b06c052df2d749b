#include "stores/sqlite/messages.hpp"

#include <sqlite3.h>

#include <algorithm>

#include "core/headers.hpp"
#include "core/text.hpp"
#include "sqlite_sql.hpp"
#include "stores/sqlite/functions.hpp"

namespace postrider::sqlite {
namespace {

Value headers_value(const Headers& headers) {
  return headers.empty() ? Value() : Value(detail::encode_headers(headers));
}

std::string as_text(std::string_view bytes) { return detail::to_text(bytes, bytes.size()); }

// SQLite reads the JSON because it accepted it: a stricter parser would refuse a lone surrogate.
Headers read_headers(Executor& db, const std::string& json) {
  Headers headers;
  try {
    for (Statement field = db.query(sql::header_fields, {json}); field.next();) {
      headers[field.text(0)] = field.text(1);
    }
  } catch (const DatabaseError& error) {
    // A writer's newer SQLite lets JSON5 in. That must not stop the lane, nor vanish.
    if (error.code() != std::to_string(SQLITE_ERROR)) throw;
    headers = {{"unparsed-headers", as_text(json)}};
  }
  return headers;
}

ReadMessage read_message(Executor& db, Statement row) {
  if (!row.next()) throw IntegrityError("a message vanished while it was being read");
  const bool is_bytes = row.is_null(8);
  auto message = std::make_shared<Message>(Message{
      .id = row.text(0),
      .type = row.text(1),
      .schema_version = static_cast<int>(row.integer(2)),
      .key = row.optional_text(3),
      .payload = row.bytes(is_bytes ? 9 : 8),
      .content_type = row.text(4),
      .headers = row.is_null(7) ? Headers() : read_headers(db, row.bytes(7)),
      .trace = TraceContext::parse(row.bytes(5), row.bytes(6)),
      .occurred_at = row.time(10),
  });
  message->binary = is_bytes || !detail::is_text(message->payload);
  return {std::move(message), now() - row.time(11)};
}

}  // namespace

Value time_value(std::optional<Time> time) {
  using namespace std::chrono;
  constexpr Time earliest = sys_days(year(1) / January / 1);
  constexpr Time latest = sys_days(year(10000) / January / 1) - microseconds(1);
  return time ? Value(format_time(std::clamp(*time, earliest, latest))) : Value();
}

void insert_draft(Executor& db, const Draft& draft) {
  const EnqueueOptions& options = draft.options;
  db.change(
      sql::enqueue,
      {options.id, draft.type, options.schema_version, options.key, options.content_type,
       options.trace.traceparent, options.trace.tracestate, headers_value(options.headers),
       draft.binary ? Value() : Value(draft.payload),
       draft.binary ? Value(Blob{draft.payload}) : Value(), time_value(options.not_before),
       options.delay ? Value(options.delay->count()) : Value(), time_value(options.occurred_at)});
}

bool insert_claim(Executor& db, std::string_view consumer, std::string_view message_id) {
  return db.change(sql::inbox_claim, {consumer, message_id}) == 1;
}

void insert_dead_letter(Executor& db, std::string_view consumer, const Message& message,
                        int attempts, std::string_view error) {
  const bool is_bytes = message.binary || !detail::is_text(message.payload);
  db.change(sql::park_dead,
            {as_text(message.id), as_text(message.type), message.schema_version,
             message.key ? Value(as_text(*message.key)) : Value(), as_text(message.content_type),
             as_text(message.trace.traceparent), as_text(message.trace.tracestate),
             headers_value(message.headers), is_bytes ? Value() : Value(message.payload),
             is_bytes ? Value(Blob{message.payload}) : Value(), time_value(message.occurred_at),
             consumer, attempts, detail::storable_error(error)});
}

ReadMessage logged_message(Executor& db, detail::Seq seq) {
  static const std::string select = std::string(sql::message_columns) + sql::logged_message;
  return read_message(db, db.query(select, {seq}));
}

ReadMessage parked_message(Executor& db, const std::string& destination, detail::Seq seq) {
  static const std::string select = std::string(sql::message_columns) + sql::parked_message;
  return read_message(db, db.query(select, {destination, seq}));
}

}  // namespace postrider::sqlite
