#pragma once

#include <array>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <postrider/table.hpp>

#include "sources/mapping/named_rows.hpp"
#include "sources/mapping/order.hpp"
#include "sources/mapping/statements/states.hpp"
#include "sources/mapping/statements/table_sql.hpp"

namespace postrider::tables {

struct KnownTable;

/// The messages that the rows of one application's table are, and the statements that read them.
class Mapping {
 public:
  /// Looks at the table. Throws ConfigError if it does not fit.
  Mapping(detail::Tables& tables, Table table);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] const TableSql& sql() const { return sql_; }
  [[nodiscard]] detail::Tables& tables() const { return sql_.tables(); }
  [[nodiscard]] const States& states() const { return states_; }
  [[nodiscard]] const Order& order() const { return order_; }
  [[nodiscard]] const Column& id() const { return sql_.column(table_.columns.id); }
  [[nodiscard]] const std::string& quoted_name() const { return sql_.shape().name; }

  /// Whether relays take different rows by locking them. Otherwise one reads at a time.
  [[nodiscard]] bool is_shared() const;
  /// Whether a delivery changes the table.
  [[nodiscard]] bool is_marked() const;
  [[nodiscard]] bool has_numbered_rows() const;

  /// As `next_rows` gives them: the first that wait, parked or not, with only the shortest
  /// payloads.
  [[nodiscard]] Select sample(std::size_t most_rows) const;
  /// The ids of the waiting rows, in order.
  [[nodiscard]] Select waiting_ids(bool only_due) const;
  /// The ids of those rows that are there, by the index of the id.
  [[nodiscard]] Select by_id(RowIds row_ids) const;
  /// Of those that wait.
  [[nodiscard]] Select waiting_by_id(RowIds row_ids) const;
  /// The same without an index, of those that are still at one of these addresses.
  [[nodiscard]] Select waiting_at(RowIds addresses, RowIds row_ids) const;
  /// Whether `next_rows` gives addresses.
  [[nodiscard]] bool has_addresses() const;

  /// Up to `budget.rows` rows to send, in order, for the destination $1. After the fields come the
  /// payload's size, whether the key is held, the time, and perhaps the row's address. A payload
  /// over its share is NULL.
  [[nodiscard]] Select next_rows(detail::Budget budget, RowIds except) const;
  /// The same cells of just these rows, with no key held; if `to_send`, of those that are due.
  [[nodiscard]] Select these_rows(RowIds row_ids, std::size_t most_bytes, bool to_send) const;
  /// The row id, the payload and its size.
  [[nodiscard]] Select payloads(RowIds row_ids) const;
  /// Of the `rows` that are chosen: how many there are, how many are due, the oldest of those, and
  /// the time.
  [[nodiscard]] Select backlog(Select rows) const;
  /// The waiting rows that are not parked for $1.
  [[nodiscard]] Select unparked(bool only_due) const;
  [[nodiscard]] Select last_waiting() const;
  /// The id, the key and the place in the order of the waiting rows that follow a row, or are tied
  /// with it; if `only_unparked`, of those that are not parked for $1.
  [[nodiscard]] Select keys_from(const std::optional<std::string>& row_id,
                                 bool only_unparked) const;
  /// What such a key is sent as, unless it is unfit.
  [[nodiscard]] std::optional<std::string> key_in(const Value& cell) const;

  [[nodiscard]] detail::WalRequest wal_request() const;
  /// Whether a row with the columns of `wal_request` was inserted as one that waits.
  [[nodiscard]] bool is_waiting(const Row& fields) const;
  /// Those that the table shows as done or withdrawn by now. A row that is gone is not among them.
  [[nodiscard]] std::set<std::string> no_longer_waiting(RowIds row_ids) const;

  /// The time at which a row of `next_rows` was read, on the database's clock.
  [[nodiscard]] Time time_of(const Row& row) const {
    return read_time(row[fields_.size() + 2]).value();
  }
  /// The fields are the first columns of `wal_request`, `next_rows` and `sample`.
  [[nodiscard]] NamedRow read(const Row& fields, Time now) const;
  /// Of the columns that have a role and go into the message. Another column that is sent as a
  /// header may well change when the row is marked.
  [[nodiscard]] std::string digest(const Row& fields) const;
  [[nodiscard]] std::size_t field_count() const { return fields_.size(); }
  /// Where the fields have the column of a role that is read.
  [[nodiscard]] std::size_t place_of(const std::string& name) const;
  static constexpr std::size_t payload_field = 2;

  /// Whether the table is still as this found it. Ask after a read, before its rows are sent.
  [[nodiscard]] bool is_current(detail::TableQueries& queries) const;
  /// The payloads that are only the numbers of large objects.
  [[nodiscard]] std::set<std::string> large_objects_in(std::span<const NamedRow> rows,
                                                       detail::TableQueries& queries) const;
  static constexpr std::string_view large_object_flaw =
      "a payload is only the number of a large object, as Hibernate's @Lob writes it. Keep the "
      "payload itself in its column";

 private:
  void require_unique_ids() const;
  [[nodiscard]] std::optional<std::string> text_in(const Row& fields,
                                                   const std::string& name) const;
  [[nodiscard]] std::optional<std::string> text_of(const Value& cell,
                                                   const std::string& name) const;
  [[nodiscard]] std::string meaning_of(const std::string& name, std::string text) const;
  [[nodiscard]] std::string message_id(const std::string& row_id) const;
  void add_headers(const Row& fields, Message& message) const;

  [[nodiscard]] std::vector<std::string> row_cells(std::size_t most_payload_bytes,
                                                   const std::string& is_held) const;
  [[nodiscard]] std::array<std::string, 2> payload_and_size() const;
  [[nodiscard]] std::string nothing_is_parked() const;
  [[nodiscard]] std::string is_due() const;
  [[nodiscard]] std::string order_by(bool must_be_strict) const;

  Table table_;
  TableSql sql_;
  States states_;
  Order order_;
  const KnownTable* known_;
  /// The id, the type and the payload; then each other column that goes into a message, once.
  std::vector<std::string> fields_;
};

}  // namespace postrider::tables
