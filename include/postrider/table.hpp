#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <postrider/database.hpp>
#include <postrider/message.hpp>
#include <postrider/message_source.hpp>
#include <postrider/sql.hpp>

// Other sources than polling Postrider's own log. Link `postrider::tables`.
namespace postrider {

namespace detail {
class Tables;
}

/// A database in which Postrider only reads and marks a table, from `sqlserver::connect`. Copies
/// share its connections. Thread-safe.
struct TableDatabase {
  std::shared_ptr<detail::Tables> tables;
};

enum class Reading : std::uint8_t {
  poll,
  wal,  ///< the inserts in PostgreSQL's log, in the order of their commits
};

/// How a column of 16 bytes holds a UUID.
enum class UuidBytes : std::uint8_t {
  standard,  ///< in the order of its text
  swapped,   ///< as MySQL's `UUID_TO_BIN(id, 1)` gives them
  dotnet,    ///< as .NET's `Guid.ToByteArray()` gives them
};

/// The names of a table's columns, without quotes. The first three are required.
struct Columns {
  std::string id{};
  std::string type{};
  std::string payload{};
  std::string created_at{};
  std::string processed_at{};  ///< NULL until the row is delivered
  std::string key{};
  std::string attempts{};
  std::string error{};
  std::string next_attempt_at{};
  std::string traceparent{};
  std::string order{};    ///< naming it vouches that it grows with each row of a key
  std::string headers{};  ///< a JSON object
  std::string content_type{};

  bool operator==(const Columns&) const = default;
};

/// An outbox table that an application already has. See docs/tables.md.
struct Table {
  std::string name{};  ///< without quotes; it may start with a schema and a dot
  Columns columns{};
  Headers headers{};           ///< from the name of a header to its column
  std::string content_type{};  ///< by default JSON, or bytes for a binary column
  Reading reading = Reading::poll;
  bool delete_delivered = false;
  bool unique_ids = false;  ///< vouches that no id repeats, where the table does not ensure it
  /// Goes before an id that is no UUID. A consumer drops an id that it has seen, so no other table
  /// that it hears from may have the same. Required for integers.
  std::string id_prefix{};
  std::string default_id_prefix{};  ///< for other ids that have none; if empty, the table's name
  /// A row is sent only while each of these columns holds one of its values.
  std::map<std::string, std::vector<Value>> waiting{};
  /// What a delivered row gets in each of these columns. In a column of times, "now" is the time.
  std::map<std::string, Value> delivered{};
  std::vector<std::string> ignore{};  ///< columns that look like a status, and are none
  bool unordered = false;             ///< accepts that no column gives the order of a key's rows
  bool times_in_utc = false;          ///< vouches for a `created_at` that has no zone
  std::optional<UuidBytes> uuid_bytes{};  ///< required if the ids do not look standard

  bool operator==(const Table&) const = default;
};

/// For a Source whose messages are the rows of `table`. Throws ConfigError, and does not connect
/// yet.
MessageSource read_table(const Database& database, Table table);

/// The same for a polled table, with nothing of Postrider's in `database`: its leases and parked
/// messages are kept in `state`, under `name`, which no other source there may have. If both are
/// one Database, this is the function above.
MessageSource read_table(const Database& database, Table table, const Database& state,
                         std::string name);
MessageSource read_table(const TableDatabase& database, Table table, const Database& state,
                         std::string name);

/// For a Source whose own log is read from the WAL.
MessageSource read_wal(const Database& database);

}  // namespace postrider
