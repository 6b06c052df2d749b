#include "sources/mapping/statements/table_sql.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/integer.hpp"
#include "databases/table_shape.hpp"

namespace postrider::tables {
namespace {

detail::TableShape shape_of(detail::Tables& tables, const std::string& name) {
  if (auto shape = tables.describe(name)) return std::move(*shape);
  throw ConfigError(fmt::format(
      "there is no table {:?}. Write its name without quotes, in its own letter case, and after "
      "its schema and a dot if it has one. A server may also hide it from a user who has no right "
      "on it",
      name));
}

/// Whether any name that the column has had can be an element of an array of its present type.
bool suits_arrays(const Column& column) {
  return column.kind == Column::Kind::uuid || column.kind == Column::Kind::text ||
         (column.kind == Column::Kind::integer && !column.most);
}

}  // namespace

// The codes are PostgreSQL's, and MySQL's and SQL Server's for a table and for a column.
bool is_denial(const DatabaseError& error) {
  return std::ranges::count(std::array{"42501", "1142", "1143", "229", "230"}, error.code()) > 0;
}

TableSql::TableSql(detail::Tables& tables, std::string name, bool has_key)
    : tables_(tables), name_(std::move(name)), shape_(shape_of(tables, name_)), has_key_(has_key) {}

const Column& TableSql::column(const std::string& name) const {
  const auto found = std::ranges::find(shape_.columns, name, &Column::name);
  if (found != shape_.columns.end()) return *found;
  std::vector<std::string_view> names;
  names.reserve(shape_.columns.size());
  for (const Column& one : shape_.columns) names.emplace_back(one.name);
  throw ConfigError(fmt::format("the table {:?} has no column {:?}; it has: {}", name_, name,
                                fmt::join(names, ", ")));
}

bool TableSql::may_hold_bytes(const std::string& name) const {
  return syntax().is_loosely_typed || column(name).kind == Column::Kind::bytes;
}

std::string_view TableSql::spelling_of(Locking locking) const {
  if (locking == Locking::claim) return syntax().skip_locked;
  if (locking == Locking::keep) return syntax().keep_as_read;
  return locking == Locking::usual && !has_key_ ? syntax().skip_busy : "";
}

std::string TableSql::table_with(const std::string& index, Locking locking) const {
  const std::string table = shape_.name + " AS t";
  std::string hints = index.empty() ? "" : filled(syntax().by_index, quoted(index));
  if (*syntax().hints == '\0') return table + hints;
  if (const std::string_view locks = spelling_of(locking); !locks.empty())
    hints.insert(0, fmt::format("{}{}", locks, hints.empty() ? "" : ", "));
  return hints.empty() ? table : table + filled(syntax().hints, hints);
}

std::string TableSql::query(const Select& parts) const {
  const bool has_top = parts.limit && parts.offset == 0 && *syntax().top != '\0';
  std::string sql =
      fmt::format("SELECT {}{} FROM {}", has_top ? filled(syntax().top, *parts.limit) : "",
                  fmt::join(parts.cells, ", "),
                  parts.from.empty() ? table_with(parts.index, parts.locking) : parts.from);
  if (!parts.where.empty()) sql += fmt::format(" WHERE {}", fmt::join(parts.where, " AND "));
  sql += parts.arrangement;
  if (parts.limit && !has_top) sql += filled(syntax().limit, *parts.limit, parts.offset);
  if (*syntax().hints == '\0') sql += spelling_of(parts.locking);
  return sql;
}

std::string TableSql::select(const Select& parts) const {
  return query(parts) + syntax().after_statement;
}

std::string TableSql::nested(const Select& parts) const { return '(' + query(parts) + ')'; }

std::string TableSql::change(const Select& rows,
                             const std::vector<std::string>& assignments) const {
  const std::string table = table_with(rows.index, Locking::keep);
  const std::string start =
      assignments.empty()
          ? fmt::format("{} {}", syntax().delete_from, table)
          : filled(syntax().update, table, fmt::format("{}", fmt::join(assignments, ", ")));
  return fmt::format("{} WHERE {}{}{}", start, fmt::join(rows.where, " AND "),
                     syntax().after_statement, syntax().count_changed);
}

std::vector<Row> TableSql::rows(const Select& parts) const {
  return tables_.execute(select(parts), {}).rows;
}

std::string TableSql::quoted(const std::string& name) const {
  return detail::quote_name(name, syntax().quote);
}

std::string TableSql::spell(const char* pattern, const std::string& name) const {
  return filled(pattern, "t." + quoted(name));
}

std::string TableSql::as_name(const std::string& name) const {
  const Column::Kind kind = column(name).kind;
  if (kind == Column::Kind::flag) return spell(syntax().flag_name, name);
  if (kind == Column::Kind::uuid) return spell(syntax().uuid_name, name);
  if (holds_times(column(name)) || kind == Column::Kind::real)
    return spell(syntax().time_name, name);
  return spell(kind == Column::Kind::bytes ? syntax().bytes_name : syntax().name, name);
}

std::string TableSql::time_for(const std::string& name, Duration from_now) const {
  const bool is_zoned = name.empty() || column(name).kind == Column::Kind::zoned_time;
  return filled(is_zoned ? syntax().zoned_time : syntax().time, from_now.count());
}

// One literal is parsed in a fraction of the time that a list of them takes.
std::string TableSql::is_in_array(const std::string& cell,
                                  std::span<const std::string> texts) const {
  std::string elements;
  for (const std::string& text : texts) {
    elements += elements.empty() ? "\"" : ",\"";
    for (const char sign : text) {
      if (sign == '"' || sign == '\\') elements += '\\';
      elements += sign;
    }
    elements += '"';
  }
  return filled(syntax().is_in_array, cell, tables_.literal('{' + elements + '}'));
}

bool TableSql::has_addresses() const {
  return !shape_.address.empty() && *syntax().is_in_array != '\0';
}

std::string TableSql::is_at(std::span<const std::string> addresses) const {
  return is_in_array(shape_.address, addresses);
}

bool TableSql::is_indexed(const std::string& name) const {
  return std::ranges::any_of(shape_.indexes, [&](const detail::TableIndex& index) {
    return index.condition.empty() && index.columns.front() == name;
  });
}

// Literals take the column's own type, whatever that is. MySQL would round a number in quotes.
std::string TableSql::among(const std::string& name, std::span<const std::string> names) const {
  if (*syntax().is_in_array != '\0' && suits_arrays(column(name)))
    return is_in_array(spell("{0}", name), names);
  const bool is_numeric = holds_numbers(column(name));
  const bool may_be_bytes = may_hold_bytes(name);
  const char* const text = column(name).lacks_unicode ? syntax().narrow_text : "{0}";
  std::string literals;
  for (const std::string& one : names) {
    if (!literals.empty()) literals += ',';
    const auto number = detail::parse_integer<std::int64_t>(one);
    if (is_numeric && is_number(one)) {
      literals += one;
    } else if (number && syntax().is_loosely_typed && std::to_string(*number) == one) {
      literals += fmt::format("{0},'{0}'", one);  // a column without a type converts neither
    } else if (may_be_bytes && bytes_in(one)) {
      literals += filled(syntax().from_hex, one.substr(2));
    } else {
      literals += filled(text, tables_.literal(one));
    }
  }
  return fmt::format("t.{} IN ({})", quoted(name), literals);
}

std::vector<std::span<const std::string>> TableSql::in_parts(
    std::span<const std::string> names) const {
  std::vector<std::span<const std::string>> parts;
  for (; !names.empty(); names = names.subspan(parts.back().size()))
    parts.push_back(names.first(std::min(names.size(), syntax().most_ids)));
  return parts;
}

std::string TableSql::list(std::span<const std::string> texts) const {
  std::string literals;
  for (const std::string& text : texts)
    literals += (literals.empty() ? "" : ",") + tables_.literal(text);
  return literals;
}

}  // namespace postrider::tables
