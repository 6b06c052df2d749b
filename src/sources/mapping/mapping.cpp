// How a table's rows become messages.
#include "sources/mapping/mapping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/digest.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"
#include "sources/mapping/roles.hpp"
#include "sources/mapping/takeover/known_tables.hpp"

namespace postrider::tables {
namespace {

/// What the index on parked rows can hold.
constexpr std::size_t most_key_bytes = 2000;
constexpr std::string_view unfit_key =
    "its key is not UTF-8 text of at most 2,000 bytes. A replay sends it without a key";

TableSql fitting_table(detail::Tables& tables, const Table& table) {
  TableSql sql(tables, table.name, !table.columns.key.empty());
  if (sql.shape().storage == detail::TableShape::Storage::without_transactions) {
    throw ConfigError(fmt::format(
        "the engine of {:?} has no transactions, so rows that were rolled back would be sent. Run: "
        "ALTER TABLE {} ENGINE = InnoDB",
        table.name, sql.shape().name));
  }
  require_fitting_columns(sql, table);
  return sql;
}

const char* usual_content_type(const Column& payload) {
  if (payload.kind == Column::Kind::xml) return "application/xml";
  return payload.kind == Column::Kind::bytes ? "application/octet-stream" : "application/json";
}

Headers headers_in(const std::string& json) {
  const std::string_view trimmed = detail::trim(json);
  // PHP writes an empty map as a list.
  if (trimmed.empty() || trimmed == "null" || trimmed == "[]") return {};
  if (!trimmed.starts_with('{') || !detail::is_json(trimmed))
    return {{"unparsed-headers", detail::to_text(json)}};
  Headers headers;
  for (const auto& [name, value] : detail::members_of(trimmed)) {
    if (name.empty() || value == "null") continue;
    headers[detail::to_text(name)] =
        detail::to_text(detail::read_json_string(value).value_or(std::string(value)));
  }
  return headers;
}

}  // namespace

Mapping::Mapping(detail::Tables& tables, Table table)
    : table_(std::move(table)),
      sql_(fitting_table(tables, table_)),
      states_(sql_, table_),
      order_(choose_order(sql_, table_)),
      known_(recognize(sql_.shape())),
      fields_{table_.columns.id, table_.columns.type, table_.columns.payload} {
  const Columns& named = table_.columns;
  std::vector<std::string> others{named.created_at, named.key, named.traceparent, named.headers,
                                  named.content_type};
  for (const auto& [header, name] : table_.headers) others.push_back(name);
  for (std::string& name : others) {
    if (!name.empty() && place_of(name) == fields_.size()) fields_.push_back(std::move(name));
  }

  if (!table_.unique_ids) require_unique_ids();
  if (table_.id_prefix.empty()) {
    if (has_numbered_rows()) {
      throw ConfigError(
          "other tables have the same numbers for ids, and a consumer of two would drop messages "
          "as duplicates. Set id_prefix to a word that no other table has, in any service" +
          (table_.default_id_prefix.empty()
               ? ""
               : fmt::format(". To keep the ids that an earlier release sent, set it to {:?}",
                             table_.default_id_prefix)));
    }
    table_.id_prefix = table_.default_id_prefix.empty() ? table_.name : table_.default_id_prefix;
  }
  if (table_.content_type.empty())
    table_.content_type = usual_content_type(sql_.column(named.payload));
}

// Rows are marked by their id, and consumers drop an id that they have seen.
void Mapping::require_unique_ids() const {
  const char* const reuses_numbers = sql_.syntax().reuses_numbers;
  const bool is_reused = table_.delete_delivered && has_numbered_rows() &&
                         *reuses_numbers != '\0' &&
                         !sql_.tables().execute(reuses_numbers, {table_.name}).rows.empty();
  if (!is_reused && !id().unique_index.empty()) return;
  throw ConfigError(fmt::format(
      "the column {:?} {}, and a row whose id repeats would be lost. Name another as id or, if it "
      "never repeats, set unique_ids = true",
      id().name,
      is_reused ? "lacks AUTOINCREMENT, so it counts from 1 again once rows are deleted"
                : "has no unique index of its own"));
}

bool Mapping::has_numbered_rows() const { return holds_numbers(id()); }

bool Mapping::is_shared() const {
  return table_.reading == Reading::poll && *sql_.syntax().skip_locked != '\0' &&
         table_.columns.key.empty();
}

bool Mapping::is_marked() const { return table_.delete_delivered || !states_.conditions().empty(); }

// The payload's field may lack its value, so another role of that column has a field of its own.
std::size_t Mapping::place_of(const std::string& name) const {
  std::size_t place = 0;
  while (place < fields_.size() && (place == payload_field || fields_[place] != name)) ++place;
  return place;
}

bool Mapping::is_waiting(const Row& fields) const {
  return states_.is_waiting(std::span(fields).subspan(fields_.size()));
}

std::optional<std::string> Mapping::text_in(const Row& fields, const std::string& name) const {
  return name.empty() ? std::nullopt : text_of(fields[place_of(name)], name);
}

std::optional<std::string> Mapping::key_in(const Value& cell) const {
  return cell.is_null() ? std::nullopt : text_of(cell, table_.columns.key);
}

std::optional<std::string> Mapping::text_of(const Value& cell, const std::string& name) const {
  const Column& column = sql_.column(name);
  std::optional<std::string> text = name_in(column, cell);
  if (!text) return std::nullopt;
  if (column.kind == Column::Kind::flag && (text == "0" || text == "1"))
    return text == "1" ? "true" : "false";
  return meaning_of(name, std::move(*text));
}

std::string Mapping::meaning_of(const std::string& name, std::string text) const {
  if (!sql_.may_hold_bytes(name)) return text;
  return meaning_of_bytes(sql_.column(name), text, table_.uuid_bytes.value_or(UuidBytes::standard));
}

std::string Mapping::message_id(const std::string& row_id) const {
  // Replacement characters would give two rows one id.
  const std::string id = detail::is_text(row_id) ? meaning_of(table_.columns.id, row_id)
                                                 : "\\x" + detail::to_hex(row_id);
  if (known_ != nullptr && known_->has_hex_uuids && id.size() == 32) {
    if (const auto bytes = bytes_in("\\x" + id)) return uuid_in(*bytes, UuidBytes::standard);
  }
  std::optional<std::string> uuid = parse_uuid(id);
  return uuid ? std::move(*uuid) : table_.id_prefix + ':' + id;
}

void Mapping::add_headers(const Row& fields, Message& message) const {
  const Columns& named = table_.columns;
  if (named.headers.empty() && named.traceparent.empty() && table_.headers.empty()) return;
  if (!named.headers.empty() && !fields[place_of(named.headers)].is_null()) {
    const std::string json = fields[place_of(named.headers)].text();
    message.headers =
        headers_in(sql_.may_hold_bytes(named.headers) ? bytes_in(json).value_or(json) : json);
  }
  const auto take = [&](const char* header) {
    auto found = message.headers.extract(header);
    return found ? std::move(found.mapped()) : std::string();
  };
  const std::string traceparent = text_in(fields, named.traceparent).value_or(take("traceparent"));
  message.trace = TraceContext::parse(traceparent, take("tracestate"));
  for (const auto& [header, name] : table_.headers) {
    if (const auto text = text_in(fields, name)) message.headers[header] = detail::to_text(*text);
  }
}

std::string Mapping::digest(const Row& fields) const {
  // No other row gets a UUID again, not even in a table that was restored.
  if (parse_uuid(message_id(name_in(id(), fields[0]).value()))) return detail::sha256_hex("");
  const Columns& named = table_.columns;
  std::string all = fields[payload_field].is_null() ? "" : fields[payload_field].text();
  for (const std::string& name : {named.type, named.created_at, named.key, named.traceparent,
                                  named.headers, named.content_type}) {
    const std::string text = text_in(fields, name).value_or("");
    all += fmt::format("{}:{};", text, text.size());
  }
  return detail::sha256_hex(all);
}

NamedRow Mapping::read(const Row& fields, Time now) const {
  const Columns& named = table_.columns;
  std::string row_id = fields[0].is_null() ? new_uuid() : name_in(id(), fields[0]).value();
  const Time created_at =
      named.created_at.empty() ? now : read_time(text_in(fields, named.created_at)).value_or(now);
  std::optional<std::string> key = text_in(fields, named.key);
  const bool is_key_fit = !key || (key->size() <= most_key_bytes && detail::is_text(*key));
  if (!is_key_fit || (key == "" && known_ != nullptr && known_->has_empty_keys)) key.reset();
  const std::string content_type = text_in(fields, named.content_type).value_or("");
  const Column& payload = sql_.column(named.payload);

  auto message = std::make_shared<Message>(Message{
      .id = message_id(row_id),
      .type = detail::to_text(text_in(fields, named.type).value_or("")),
      .key = std::move(key),
      .payload = name_in(payload, fields[payload_field]).value_or(""),
      .content_type = content_type.empty() ? table_.content_type : detail::to_text(content_type),
      .occurred_at = created_at});
  message->binary = payload.kind == Column::Kind::bytes || !detail::is_text(message->payload);
  add_headers(fields, *message);
  return {.name = row_id,
          .copy = {0, std::move(row_id), std::move(message), created_at},
          .age = now - created_at,
          .flaw = is_key_fit ? "" : unfit_key};
}

}  // namespace postrider::tables
