#include "databases/cells.hpp"

#include <variant>

#include "base/text.hpp"
#include "databases/access.hpp"
#include "message/headers.hpp"

namespace postrider::detail {

Headers stored_headers(const std::string& json) try {
  return json == "null" ? Headers() : decode_headers(json);
} catch (const InvalidMessage&) {
  return {{"unparsed-headers", json}};  // SQLite accepts more than JSON
}

std::optional<std::int64_t> Cells::maybe_number() {
  const Value& cell = next();
  return cell.is_null() ? std::nullopt : std::optional(cell.integer());
}

std::int64_t Cells::number() { return maybe_number().value_or(0); }

MaybeText Cells::maybe_text() {
  const Value& cell = next();
  if (cell.is_null()) return std::nullopt;
  std::string text = cell.text();
  if (is_text(text)) return text;
  return to_text(text);
}

std::string Cells::text() { return maybe_text().value_or(""); }

std::string Cells::bytes() {
  const Value& cell = next();
  return cell.is_null() ? "" : cell.text();
}

std::optional<Time> Cells::maybe_time() {
  const Value& cell = next();
  if (const auto* const text = std::get_if<std::string>(&data_of(cell))) return parse_time(*text);
  return cell.is_null() ? std::nullopt : parse_time(cell.text());
}

Message Cells::message() {
  Message found{.id = text(),
                .type = text(),
                .schema_version = small(),
                .key = maybe_text(),
                .content_type = text()};
  const std::string traceparent = text();
  found.trace = TraceContext::parse(traceparent, text());
  found.headers = stored_headers(text());
  const Value& as_text = next();
  const Value& as_bytes = next();
  found.payload = (as_text.is_null() ? as_bytes : as_text).text();
  found.binary = as_text.is_null() || !is_text(found.payload);
  found.occurred_at = time();
  return found;
}

}  // namespace postrider::detail
