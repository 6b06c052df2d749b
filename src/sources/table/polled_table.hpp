#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sources/mapping/named_rows.hpp"

// All that polling needs from an application's table. A row's name here is its id.
namespace postrider::tables {

/// Holds the rows that have one of the keys.
inline void hold(std::span<NamedRow> rows, std::span<const std::string> keys) {
  const std::set<std::string> held(keys.begin(), keys.end());
  for (NamedRow& row : rows) {
    const std::optional<std::string>& key = row.copy.message->key;
    if (key && held.contains(*key)) row.kind = detail::SourceRow::Kind::held;
  }
}

/// One transaction, which rolls back unless committed. One thread uses it at a time.
class TableWork {
 public:
  virtual ~TableWork() = default;

  /// The first rows that wait, are due and are not parked, in order and from one snapshot. A row
  /// whose key has a line is `held`. A claim locks them, and passes over those that others have
  /// locked. Nothing if the table was altered. Only for a table in its ledger's database.
  virtual std::optional<NamedRows> take_next(const std::string& destination_id,
                                             detail::Budget budget, RowIds except) = 0;

  /// The same of just these rows, parked or not, in this order and each with its digest. It is cut
  /// short only if the bytes ran out.
  virtual std::optional<NamedRows> take(RowIds row_ids, detail::Budget budget) = 0;

  /// By their ids, for those that are there, whether they wait or not.
  virtual std::map<std::string, std::string> digests(RowIds row_ids) = 0;

  /// For a claim: locks those that are waiting and free, and gives their ids.
  virtual std::vector<std::string> lock(RowIds row_ids) = 0;

  /// A row that is gone or no longer waits counts as done. Throws an Error that names the cause if
  /// a delivered row would be read again. `addresses` are any that delivered rows were read with.
  virtual void mark(RowIds delivered, RowIds addresses, std::span<const Failure> failures) = 0;
  /// Throws what marking and committing would. Do not commit afterwards.
  virtual void try_marking(RowIds row_ids) = 0;

  virtual void commit() = 0;
};

/// The ids of the rows that waited at one moment, in order.
class IdScan {
 public:
  virtual ~IdScan() = default;

  /// So many more, and fewer only at the end. It may fail if left for `longest_idle`.
  virtual std::vector<std::string> next(std::size_t most) = 0;
};

struct RowKey {
  std::string row_id{};
  std::optional<std::string> key{};  ///< as it would be sent
};

/// The keys of the rows that wait, in order. Each page shows the table as it is then, and a row
/// that commits behind the last one is missed.
class KeyScan {
 public:
  virtual ~KeyScan() = default;

  /// So many more, and fewer only at the end. It may find no more once its last row is deleted.
  virtual std::vector<RowKey> next(std::size_t most) = 0;
};

/// One thread uses it. Another may `begin` to write beside any call but `look_again`.
class PolledTable {
 public:
  enum class Purpose : std::uint8_t {
    read,  ///< without locks, and without a commit
    write,
    checked_write,  ///< marks a row only if it is still as `digests` found it
    first_claim,    ///< stays open while its rows are sent
    further_claim,
  };
  /// Then the server ends a transaction.
  static constexpr std::chrono::seconds longest_idle{15};

  virtual ~PolledTable() = default;

  /// Whether relays take different rows by claiming them. Otherwise one reads at a time.
  [[nodiscard]] virtual bool is_shared() const = 0;
  /// Whether a row can stop waiting, other than by its deletion.
  [[nodiscard]] virtual bool may_be_withdrawn() const = 0;

  /// Follows an alteration of the table. Throws an Error if its rows can no longer be sent.
  virtual void look_again() = 0;

  /// Null for a claim if no connection can be spared, which is sooner so for a further one.
  virtual std::unique_ptr<TableWork> begin(Purpose purpose) = 0;

  /// Those that are done or withdrawn by now. A row that is gone is not among them.
  virtual std::set<std::string> no_longer_waiting(RowIds row_ids) = 0;

  /// Of the first `most_rows`, parked or not.
  virtual std::unique_ptr<IdScan> scan(std::size_t most_rows) = 0;
  /// The id of the row that a scan would end with; empty for none. It is only a cheap hint.
  virtual std::string last_waiting() = 0;

  /// From about the row `after`, or from the first. With the id of a
  /// destination, as for `take_next`, it leaves out the rows that are parked.
  virtual std::unique_ptr<KeyScan> scan_keys(const std::string& destination_id,
                                             const std::optional<std::string>& after) = 0;
};

}  // namespace postrider::tables
