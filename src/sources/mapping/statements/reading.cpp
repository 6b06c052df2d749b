// The statements that read a table.
#include <fmt/format.h>

#include <algorithm>

#include "base/integer.hpp"
#include "sources/mapping/mapping.hpp"

namespace postrider::tables {
namespace {

/// Enough for the number of a large object.
constexpr std::size_t sampled_payload_bytes = 10;
/// PostgreSQL numbers what users create from here on.
constexpr std::uint32_t first_user_object = 16384;

}  // namespace

std::array<std::string, 2> Mapping::payload_and_size() const {
  const std::string& name = table_.columns.payload;
  const bool is_binary = sql_.column(name).kind == Column::Kind::bytes;
  return {sql_.spell(is_binary ? "{0}" : sql_.syntax().text, name),
          sql_.spell(is_binary ? sql_.syntax().bytes_size : sql_.syntax().text_size, name)};
}

std::vector<std::string> Mapping::row_cells(std::size_t most_payload_bytes,
                                            const std::string& is_held) const {
  const auto [payload, size] = payload_and_size();
  std::vector<std::string> cells;
  cells.reserve(fields_.size());
  for (const std::string& name : fields_) cells.push_back(sql_.as_name(name));
  cells[payload_field] =
      fmt::format("CASE WHEN {} <= {} THEN {} END", size, most_payload_bytes, payload);
  cells.insert(cells.end(), {size, is_held, "(SELECT " + sql_.clock() + ')'});
  return cells;
}

// With a key, a row that waited for the time set by another dispatcher would be overtaken.
std::string Mapping::is_due() const {
  const std::string& name = table_.columns.next_attempt_at;
  if (name.empty() || !table_.columns.key.empty()) return "1 = 1";
  return fmt::format(
      "({} OR {})", sql_.spell("{0} IS NULL", name),
      filled(sql_.syntax().is_due, sql_.spell("{0}", name), sql_.time_for(name, {})));
}

std::string Mapping::order_by(bool must_be_strict) const {
  std::vector<std::string> terms;
  if (!order_.column.empty()) terms.push_back(sql_.spell("{0}", order_.column));
  if (must_be_strict && !order_.is_strict)
    terms.push_back(order_.ties.empty() ? sql_.spell("{0}", table_.columns.id) : order_.ties);
  return terms.empty() ? "" : fmt::format(" ORDER BY {}", fmt::join(terms, ", "));
}

Select Mapping::sample(std::size_t most_rows) const {
  return {.cells = row_cells(sampled_payload_bytes, "NULL"),
          .where = {states_.is_waiting()},
          .arrangement = order_by(!table_.columns.key.empty()),
          .limit = most_rows};
}

Select Mapping::waiting_ids(bool only_due) const {
  Select ids{.cells = {sql_.as_name(id().name)},
             .where = {sql_.spell("{0} IS NOT NULL", id().name), states_.is_waiting()},
             .arrangement = order_by(true)};
  if (only_due) ids.where.push_back(is_due());
  return ids;
}

Select Mapping::last_waiting() const {
  Select last = waiting_ids(true);
  last.arrangement =
      sql_.spell(" ORDER BY {0} DESC", order_.column.empty() ? id().name : order_.column);
  last.limit = 1;
  return last;
}

// Only the database knows how the values of the order compare, so it looks up the row's own.
Select Mapping::keys_from(const std::optional<std::string>& row_id, bool only_unparked) const {
  const std::string& place = order_.column.empty() ? id().name : order_.column;
  Select rows = only_unparked ? unparked(true) : waiting_ids(true);
  const std::string& key = table_.columns.key;
  rows.cells.insert(rows.cells.end(),
                    {key.empty() ? "NULL" : sql_.as_name(key), sql_.as_name(place)});
  rows.arrangement = order_.column.empty() ? sql_.spell(" ORDER BY {0}", place) : order_by(true);
  if (row_id) {
    Select last = by_id({&*row_id, 1});
    last.cells = {sql_.spell("{0}", place)};
    last.limit = 1;
    rows.where.push_back(
        fmt::format("{} {} {}", last.cells[0], order_.is_strict ? ">" : ">=", sql_.nested(last)));
  }
  return rows;
}

Select Mapping::by_id(RowIds row_ids) const {
  return {.cells = {sql_.as_name(id().name)},
          .index = id().unique_index,
          .where = {sql_.among(id().name, row_ids)},
          .locking = Locking::exact};
}

// Statistics from before a backlog say that no row waits. The index of the waiting rows then looks
// best, and each statement would read all of it.
Select Mapping::waiting_by_id(RowIds row_ids) const {
  Select rows = by_id(row_ids);
  const std::string is_waiting = states_.is_waiting();
  rows.where.push_back(sql_.is_indexed(id().name) ? only_tested(is_waiting) : is_waiting);
  return rows;
}

Select Mapping::waiting_at(RowIds addresses, RowIds row_ids) const {
  return {.where = {sql_.is_at(addresses), only_tested(sql_.among(id().name, row_ids)),
                    only_tested(states_.is_waiting())}};
}

// Only a mark by its id shows that an id repeats.
bool Mapping::has_addresses() const { return sql_.has_addresses() && !id().unique_index.empty(); }

// It is run once, and usually spares each row a look at the parked ones.
std::string Mapping::nothing_is_parked() const {
  return fmt::format("(SELECT 1 FROM {} AS p WHERE p.destination = $1 LIMIT 1) IS NULL",
                     sql_.syntax().parked);
}

// A scalar subquery is one look into an index, where NOT EXISTS might hash every parked row.
Select Mapping::unparked(bool only_due) const {
  Select rows = waiting_ids(only_due);
  rows.where.push_back(fmt::format(
      "({} OR (SELECT 1 FROM {} AS p WHERE p.destination = $1 AND p.row_id = {} LIMIT 1) IS NULL)",
      nothing_is_parked(), sql_.syntax().parked, sql_.as_name(id().name)));
  rows.arrangement = order_by(false);
  return rows;
}

Select Mapping::next_rows(detail::Budget budget, RowIds except) const {
  const std::string& key = table_.columns.key;
  const std::string is_held =
      key.empty()
          ? "NULL"
          : fmt::format("CASE WHEN {} THEN NULL ELSE {} END", nothing_is_parked(),
                        filled(sql_.syntax().has_line, sql_.syntax().parked, sql_.as_name(key)));
  Select rows{.cells = row_cells(budget.bytes / budget.rows, is_held),
              .where = unparked(true).where,
              .arrangement = order_by(!key.empty()),
              .limit = budget.rows};
  if (has_addresses()) rows.cells.push_back(sql_.shape().address);
  // Under a plain NOT, PostgreSQL would estimate each id, and before 15 not hash them.
  if (!except.empty()) {
    rows.where.insert(rows.where.begin(),
                      fmt::format("CASE WHEN {} THEN NULL ELSE 1 END IS NOT NULL",
                                  sql_.among(id().name, except)));
  }
  return rows;
}

Select Mapping::these_rows(RowIds row_ids, std::size_t most_bytes, bool to_send) const {
  Select rows = to_send ? waiting_by_id(row_ids) : by_id(row_ids);
  rows.cells = row_cells(most_bytes / row_ids.size(), "NULL");
  if (to_send) rows.where.push_back(only_tested(is_due()));
  return rows;
}

Select Mapping::payloads(RowIds row_ids) const {
  Select rows = by_id(row_ids);
  for (std::string& cell : payload_and_size()) rows.cells.push_back(std::move(cell));
  return rows;
}

Select Mapping::backlog(Select rows) const {
  const std::string& created_at = table_.columns.created_at;
  rows.cells = {fmt::format("CASE WHEN {} THEN 1 END AS due", is_due())};
  if (!created_at.empty()) rows.cells.push_back(sql_.spell("{0} AS created", created_at));
  const std::string oldest =
      filled(sql_.syntax().time_text, "min(CASE WHEN due = 1 THEN created END)");
  return {.cells = {"count(*)", "count(due)", created_at.empty() ? "NULL" : oldest, sql_.clock()},
          .from = sql_.nested(rows) + " AS s"};
}

detail::WalRequest Mapping::wal_request() const {
  std::vector<std::string> columns = fields_;
  for (const States::Condition& condition : states_.conditions())
    columns.push_back(condition.column.name);
  return {.table = quoted_name(),
          .columns = std::move(columns),
          .bytes_column = payload_field,
          .pending = fmt::format("FROM {} AS t WHERE {}", quoted_name(), states_.is_waiting()),
          .order = order_by(true),
          .keeps_rows = is_marked()};
}

std::set<std::string> Mapping::no_longer_waiting(RowIds row_ids) const {
  std::set<std::string> found;
  if (states_.conditions().empty()) return found;
  for (const RowIds some : sql_.in_parts(row_ids)) {
    Select done = by_id(some);
    done.where.push_back(states_.is_not_waiting());
    for (const Row& row : sql_.rows(done)) found.insert(name_in(id(), row[0]).value());
  }
  return found;
}

bool Mapping::is_current(detail::TableQueries& queries) const {
  const detail::TableShape& shape = sql_.shape();
  return std::ranges::is_permutation(queries.execute(shape.layout_query, {}).rows, shape.layout);
}

// Hibernate writes a @Lob so even into a column of text.
std::set<std::string> Mapping::large_objects_in(std::span<const NamedRow> rows,
                                                detail::TableQueries& queries) const {
  const char* const large_objects = sql_.syntax().large_objects;
  std::vector<std::string> numbers;
  for (const NamedRow& row : rows) {
    const std::string& payload = row.copy.message->payload;
    if (detail::parse_integer<std::uint32_t>(payload) >= first_user_object)
      numbers.push_back(payload);
  }
  std::set<std::string> found;
  if (numbers.empty() || *large_objects == '\0') return found;
  const std::string sql = filled(large_objects, sql_.list(numbers));
  for (const Row& row : queries.execute(sql, {}).rows) found.insert(row[0].text());
  return found;
}

}  // namespace postrider::tables
