#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <postrider/sql.hpp>

#include "databases/wal.hpp"

// What reading an application's own table needs from a database.
namespace postrider::detail {

class Session;
struct TableSyntax;

struct TableColumn {
  enum class Kind : std::uint8_t {
    text,
    label,  ///< of an enumeration
    uuid,
    json,
    xml,
    bytes,
    flag,
    integer,
    decimal,
    real,
    time,
    zoned_time,
    date,
    other,   ///< its text says what it is, as that of an interval or an address does
    opaque,  ///< its text does not, as with an array or the number of a large object
  };
  /// How the database numbers the rows in it.
  enum class Counting : std::uint8_t { none, in_order, in_blocks };

  std::string name{};
  Kind kind = Kind::text;
  std::string type_name{};  ///< as the database spells it; with its labels, as in `enum('a','b')`
  bool nullable = true;
  /// The most characters of text, the largest integer, or the digits of a time after its seconds.
  std::optional<std::int64_t> most{};
  bool is_padded = false;      ///< with spaces or zeros, to its length
  bool lacks_unicode = false;  ///< its character set cannot hold every character
  std::string default_sql{};
  Counting counting = Counting::none;
  std::string unique_index{};  ///< the name of one on this column alone; empty for none
};

struct TableIndex {
  std::string name{};
  std::vector<std::string> columns{};
  std::string condition{};  ///< the SQL that makes it partial
};

struct TableShape {
  enum class Storage : std::uint8_t { table, partitioned, view, without_transactions };

  std::string name{};  ///< quoted, for SQL
  Storage storage = Storage::table;
  std::vector<TableColumn> columns{};
  std::vector<TableIndex> indexes{};
  /// Orders the rows of `t` as they were written, as far as that can be known; empty if not at all.
  std::string write_order{};
  /// Where a row of `t` is stored, which finds it without an index until it is changed; or empty.
  std::string address{};
  /// A cheap query whose answer is `layout` until the table is altered.
  std::string layout_query{};
  std::vector<Row> layout{};
};

/// No driver that is installed can reach the database as its URL asks.
class UnfitDriver : public ConfigError {
 public:
  using ConfigError::ConfigError;
};

/// Runs statements, in a transaction that is open or each in one of its own.
class TableQueries {
 public:
  virtual ~TableQueries() = default;
  virtual Result execute(const std::string& sql, const Row& parameters) = 0;
};

/// It rolls back unless committed. After an error, do not commit it.
class TableTransaction : public TableQueries {
 public:
  virtual void commit() = 0;
};

/// Null for null.
std::unique_ptr<TableTransaction> transaction_of(std::unique_ptr<Session> session);

/// It needs none of Postrider's own tables or functions, and its own `execute` only reads.
/// Thread-safe.
class Tables : public TableQueries {
 public:
  /// All but the first two stay open for long, and so may find no connection to spare.
  enum class Purpose : std::uint8_t {
    write,
    checked_write,  ///< it changes a row only as it has read it, with `keep_as_read`, or it fails
    first_claim,
    further_claim,  ///< of a reader that has one already
    snapshot,       ///< only reads, and always sees the same rows; if it `has_snapshots`
  };

  [[nodiscard]] virtual const TableSyntax& syntax() const = 0;

  /// Which database this is, as its URL says it and without secrets. It does not connect.
  [[nodiscard]] virtual std::string address() const = 0;

  /// A literal of `text` that is the same under any setting of the server.
  [[nodiscard]] virtual std::string literal(std::string_view text) const = 0;

  /// `name` is as its letters stand, without quotes, and may start with a schema and a dot.
  virtual std::optional<TableShape> describe(const std::string& name) = 0;

  /// In UTC, and READ COMMITTED unless it needs a snapshot. Null if no connection can be spared.
  /// The server may end it if it is left idle for `longest_idle`.
  virtual std::unique_ptr<TableTransaction> begin(Purpose purpose) = 0;
  static constexpr std::chrono::seconds longest_idle{15};

  /// Only for where the syntax `has_wal`.
  virtual WalAccess& wal();
};

}  // namespace postrider::detail
