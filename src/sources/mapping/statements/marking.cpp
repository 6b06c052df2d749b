#include "sources/mapping/statements/marking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "base/ascending_once.hpp"
#include "base/text.hpp"

namespace postrider::tables {
namespace {

std::string delivery_of(const Mapping& mapping, const Select& rows) {
  const TableSql& sql = mapping.sql();
  if (mapping.table().delete_delivered) return sql.change(rows, {});
  std::vector<std::string> assignments = mapping.states().assignments();
  const Columns& named = mapping.table().columns;
  for (const std::string& name : {named.error, named.next_attempt_at}) {
    if (!name.empty() && sql.column(name).nullable)
      assignments.push_back(sql.quoted(name) + " = NULL");
  }
  return sql.change(rows, assignments);
}

/// Where the characters end that fit into so many units of UTF-16.
std::size_t end_of_units(std::string_view text, std::size_t most) {
  std::size_t units = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte < 0x80 || byte >= 0xC0) units += byte >= 0xF0 ? 2 : 1;
    if (units > most) return at;
  }
  return text.size();
}

std::string error_for(const TableSql& sql, const Column& column, const std::string& error) {
  const auto most = static_cast<std::size_t>(column.most.value_or(std::numeric_limits<int>::max()));
  std::string text = detail::to_text(error, most);
  if (sql.syntax().counts_utf16) text.resize(end_of_units(text, most));
  if (!column.lacks_unicode) return text;
  std::erase_if(text, [](unsigned char byte) { return byte >= 0x80 && byte < 0xC0; });
  std::ranges::replace_if(text, [](unsigned char byte) { return byte >= 0x80; }, '?');
  return text;
}

std::vector<std::string> assignments_for(const Mapping& mapping, const Failure& failure) {
  const TableSql& sql = mapping.sql();
  const Columns& named = mapping.table().columns;
  std::vector<std::string> assignments;
  if (!named.attempts.empty()) {
    const std::int64_t most =
        sql.column(named.attempts).most.value_or(std::numeric_limits<std::int64_t>::max());
    assignments.push_back(
        fmt::format("{0} = CASE WHEN {0} > {1} THEN {0} ELSE coalesce({0}, 0) + {2} END",
                    sql.quoted(named.attempts), most - failure.attempts, failure.attempts));
  }
  if (!named.error.empty()) {
    assignments.push_back(
        sql.quoted(named.error) + " = " +
        sql.tables().literal(error_for(sql, sql.column(named.error), failure.error)));
  }
  if (const std::string& due = named.next_attempt_at;
      !due.empty() && (failure.due_in || sql.column(due).nullable)) {
    assignments.push_back(sql.quoted(due) + " = " +
                          (failure.due_in ? sql.time_for(due, *failure.due_in) : "NULL"));
  }
  return assignments;
}

std::string cannot_save(const Mapping& mapping, std::string_view cause) {
  return fmt::format("the rows of {:?} cannot be {}: {}", mapping.table().name,
                     mapping.table().delete_delivered ? "deleted" : "marked", cause);
}

std::int64_t change_rows(const Mapping& mapping, detail::TableTransaction& transaction,
                         const std::string& sql) {
  try {
    const Result result = transaction.execute(sql, {});
    const bool selects_count =
        *mapping.sql().syntax().count_changed != '\0' && !result.rows.empty();
    return selects_count ? result.scalar().integer() : result.rows_changed;
  } catch (const TransientError&) {
    throw;
  } catch (const DatabaseError& error) {
    throw DatabaseError(cannot_save(mapping, error.what()), error.code());
  }
}

bool finds_any(const Mapping& mapping, detail::TableQueries& queries, Select rows) {
  rows.limit = 1;
  return !queries.execute(mapping.sql().select(rows), {}).rows.empty();
}

/// Ask after a change, whose lock keeps the answer true.
bool treats_rows_alike(const Mapping& mapping, detail::TableTransaction& transaction) {
  const char* const is_plain = mapping.sql().syntax().is_plain;
  return *is_plain != '\0' &&
         !transaction.execute(is_plain, {mapping.sql().shape().name}).rows.empty();
}

/// Returns how many it has changed. By their addresses, it costs the server a quarter less.
std::int64_t deliver(const Mapping& mapping, detail::TableTransaction& transaction, RowIds rows,
                     RowIds addresses) {
  const auto change = [&](const Select& some) {
    return change_rows(mapping, transaction, delivery_of(mapping, some));
  };
  if (addresses.empty() || !mapping.has_addresses()) return change(mapping.waiting_by_id(rows));
  std::int64_t changed = change(mapping.waiting_at(addresses, rows));
  if (changed < std::ssize(rows)) changed += change(mapping.waiting_by_id(rows));
  return std::min(changed, std::ssize(rows));  // a row whose mark was undone has counted twice
}

void mark_at_once(const Mapping& mapping, detail::TableTransaction& transaction, RowIds rows,
                  RowIds addresses) {
  const std::int64_t changed = deliver(mapping, transaction, rows, addresses);
  if (std::cmp_greater(changed, rows.size())) {
    throw Error(cannot_save(
        mapping, fmt::format("a value of {:?} repeats, so a row that was not sent would count as "
                             "delivered. Give each row an id of its own",
                             mapping.table().columns.id)));
  }
  const bool has_found_all = std::cmp_equal(changed, rows.size());
  // Reading them all again costs a tenth of a drain, so one stands for the rest where it can.
  const bool is_one_enough =
      has_found_all && rows.size() > 1 && treats_rows_alike(mapping, transaction);
  const RowIds checked = rows.first(is_one_enough ? 1 : rows.size());
  if (finds_any(mapping, transaction, mapping.waiting_by_id(checked))) {
    throw Error(cannot_save(
        mapping, has_found_all ? "a row is still waiting after the change. A trigger undoes it, or "
                                 "the column does not keep the value that delivered gives it"
                               : "the statement passes over a row that is waiting. A trigger, a "
                                 "rule or a row-level policy of the table skips it"));
  }
  if (!has_found_all) require_found_by_id(mapping, transaction, rows);
}

void mark_delivered(const Mapping& mapping, detail::TableTransaction& transaction, RowIds row_ids,
                    RowIds addresses) {
  if (!mapping.is_marked()) return;
  const auto rows = detail::ascending_once<std::string>({row_ids.begin(), row_ids.end()});
  for (const RowIds some : mapping.sql().in_parts(rows))
    mark_at_once(mapping, transaction, some, addresses);
}

}  // namespace

void mark_rows(const Mapping& mapping, detail::TableTransaction& transaction, RowIds delivered,
               std::span<const Failure> failures, RowIds addresses) {
  mark_delivered(mapping, transaction, delivered, addresses);
  for (const Failure& failure : failures) {
    const std::vector<std::string> assignments = assignments_for(mapping, failure);
    if (assignments.empty()) continue;
    const Select row = mapping.waiting_by_id({&failure.row_id, 1});
    change_rows(mapping, transaction, mapping.sql().change(row, assignments));
  }
}

// A row that was not found is usually gone. Only its text can show that it is not.
void require_found_by_id(const Mapping& mapping, detail::TableQueries& queries, RowIds row_ids) {
  const TableSql& sql = mapping.sql();
  const Column::Kind kind = mapping.id().kind;
  const bool has_one_spelling = (kind == Column::Kind::uuid || kind == Column::Kind::integer) &&
                                !sql.syntax().is_loosely_typed;
  if (row_ids.empty() || has_one_spelling) return;
  std::set<std::string> lost(row_ids.begin(), row_ids.end());
  for (const Row& row : queries.execute(sql.select(mapping.by_id(row_ids)), {}).rows)
    lost.erase(name_in(mapping.id(), row[0]).value());
  const std::string& id = mapping.id().name;
  const std::string texts = sql.list(std::vector(lost.begin(), lost.end()));
  const Select by_text{
      .where = {sql.as_name(id) + " IN (" + texts + ')', mapping.states().is_waiting()}};
  if (lost.empty() || !finds_any(mapping, queries, by_text)) return;
  throw Error(cannot_save(
      mapping,
      fmt::format("the text of a value of {:?} does not find its row again. Name another as id",
                  id)));
}

void try_rights(const Mapping& mapping, detail::TableTransaction& transaction) {
  const Select no_row{.where = {"1 = 0", mapping.states().is_waiting()}};
  if (mapping.is_marked()) change_rows(mapping, transaction, delivery_of(mapping, no_row));
  if (const auto assignments = assignments_for(mapping, {}); !assignments.empty())
    change_rows(mapping, transaction, mapping.sql().change(no_row, assignments));
  if (mapping.is_shared())
    change_rows(mapping, transaction,
                mapping.sql().select({.where = no_row.where, .locking = Locking::claim}));
}

void try_marking(const Mapping& mapping, detail::TableTransaction& transaction, RowIds row_ids) {
  // What lies behind a view may not roll back.
  if (mapping.sql().shape().storage == detail::TableShape::Storage::view) return;
  const char* const check_at_once = mapping.sql().syntax().check_at_once;
  if (*check_at_once != '\0') transaction.execute(check_at_once, {});
  mark_delivered(mapping, transaction, row_ids, {});
}

}  // namespace postrider::tables
