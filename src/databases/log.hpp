#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "databases/delayed_runs.hpp"
#include "databases/doorbell.hpp"
#include "lane/lease.hpp"
#include "lane/position.hpp"
#include "lane/rows.hpp"

namespace postrider::detail {

/// A transaction that has drawn numbers from the sequence, and may yet commit rows with them.
struct Writer {
  std::string id{};  ///< stays the same until it ends or is prepared, and is never used again
  std::optional<std::uint64_t> transaction{};  ///< its top-level 64-bit id, once it has one
  bool prepared = false;
};

struct LogRequest {
  Position unread{};  ///< read its gaps, then all above its high mark
  Budget budget{};
  /// Transactions that may fill gaps which are left out. No row is read if one of them has ended in
  /// the snapshot of this very read, since its rows must come first.
  std::vector<std::uint64_t> dormant_writers{};
  bool skips_tail = false;  ///< read only the gaps
};

struct LogRows {
  std::vector<SourceRow> rows{};  ///< ascending, all from one snapshot
  bool cut_short = false;         ///< the budget ended it, so nothing is known past the last row
  Seq last_drawn = 0;             ///< the sequence's last value, no older than the snapshot
  std::optional<std::uint64_t> ended_writer{};  ///< the first of the dormant ones that has ended
};

/// A row as it is for every lane and destination.
struct CommonRow {
  Seq seq = 0;
  Seq lane_number = 0;  ///< what it leaves when it is divided by the number of lanes is its lane
  std::shared_ptr<const Message> message{};
  Age age{};
  bool is_delayed = false;
  bool is_whole = false;  ///< or else only the message's type and key are sure to be there
};

/// What a destination has parked, in brief.
struct ParkedSummary {
  Seq last = 0;
  /// Each key that has a line, and perhaps others. Nothing if there are many.
  std::optional<std::set<std::string>> keys = std::set<std::string>();
};

/// As LogRows.
struct CommonRows {
  std::vector<CommonRow> rows{};
  bool cut_short = false;
  Seq last_drawn = 0;
  std::optional<std::uint64_t> ended_writer{};
  /// For each lease, and no older than the rows. Null if it is lost.
  std::vector<std::shared_ptr<const ParkedSummary>> summaries{};
};

struct KeySearch {
  std::vector<Range> ranges{};  ///< ascending
  std::vector<std::string> keys{};
  std::size_t most_rows = 0;
};

struct KeysFound {
  std::vector<Seq>
      passed{};  ///< ascending: the rows that were looked at, up to one with another key
  bool has_other = false;
};

/// Postrider's own outbox table in one database, which also has its ledger. Thread-safe.
class Log {
 public:
  virtual ~Log() = default;

  /// Checks the lease and the parked rows in the same snapshot. Nothing if the lease is lost.
  /// Throws IntegrityError if the log cannot be trusted, and TransientError on a server that is not
  /// the primary.
  virtual std::optional<LogRows> read(const Lease& lease, const LogRequest& request) = 0;

  /// One read for several lanes, of which the first makes it. It leaves out the payloads that could
  /// overrun the budget together. Otherwise as `read`.
  virtual std::optional<CommonRows> read_for_all(std::span<const Lease> leases,
                                                 const LogRequest& request) = 0;

  /// Looks for a row that a read would not call `other`, and that has none of the keys.
  virtual KeysFound find_other_key(const Lease& lease, const KeySearch& search) = 0;

  /// Among these numbers, ascending, and for whichever lane or type.
  virtual std::vector<DelayedRun> delayed_runs(Range seqs, RunLength length) = 0;

  /// Whether a row can appear below a number that was read. Only then can gaps be many, and only
  /// then does the ledger keep pages of them.
  [[nodiscard]] virtual bool has_late_commits() const = 0;

  /// Who may still fill a gap that was seen before this call.
  virtual std::vector<Writer> open_writers() = 0;

  /// Null where the database has none, as it is set up at present.
  virtual std::unique_ptr<Doorbell> open_doorbell() = 0;
};

}  // namespace postrider::detail
