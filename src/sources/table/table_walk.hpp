#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sources/table/known_rows.hpp"
#include "sources/table/parked_elsewhere.hpp"
#include "sources/table/rows_in_hand.hpp"

namespace postrider::tables {

/// How a reader gets past rows that are parked in another database. One scan of the waiting ids
/// serves many reads, and keeps each key's order because it is one snapshot. The more parked rows a
/// scan has to pass, the longer the rest until the next.
///
/// The table may go back in time between any two steps, and then its ids mean other rows. So the
/// last row that waits is read before a scan, as its *anchor*, and the scan ends there. Rows that
/// were taken count only if the anchor is still the same afterwards.
class TableWalk {
 public:
  TableWalk(PolledTable& table, ParkedElsewhere& parked, std::string destination_id);

  /// Goes one short step further, and returns whether there are rows to take.
  bool find_rows(const RowsInHand& in_hand, detail::Instant now);
  /// As `TableWork::take_next`, by names.
  std::optional<NamedRows> take(TableWork& work, detail::Budget budget);
  [[nodiscard]] bool has_more() const { return scan_ || !found_.empty() || is_incomplete_; }

  /// For when rows that were taken are not given to the lane, and later ones must not overtake.
  void start_over();
  /// Gives up a scan that has stood still, before the server does.
  void tend(detail::Instant now);

 private:
  /// What one scan has come across.
  struct Tally {
    std::size_t scanned = 0;
    std::size_t parked = 0;
    std::size_t taken = 0;
    bool is_at_anchor = false;  ///< or beyond it
    bool is_beyond_anchor = false;
  };

  struct Anchor {
    std::string row_id{};
    std::optional<std::string> name{};  ///< nothing if no row waited
  };

  bool is_time_to_scan(detail::Instant now);
  void begin_scan();
  /// Returns whether it has removed any.
  bool cut_at_anchor(std::vector<std::string>& row_ids);
  void end_scan(bool is_cut, detail::Instant now);
  void pass_over(const RowsInHand& in_hand, std::vector<std::string>& row_ids);

  PolledTable& table_;
  ParkedElsewhere& parked_;
  const std::string destination_id_;

  std::unique_ptr<IdScan> scan_;
  std::size_t most_rows_ = 0;
  Tally tally_;
  detail::Instant moved_at_;
  std::deque<std::string> found_;  ///< scanned, neither parked nor in hand, and not yet taken
  bool is_incomplete_ = true;      ///< the last scan did not reach the end of the table

  std::optional<Anchor> anchor_;
  bool may_pass_anchor_ = false;
  KnownRows taken_;

  detail::Instant pause_until_;
  detail::Instant rest_until_;  ///< unless a new row shows
  std::chrono::microseconds rest_{};
  std::string last_waiting_;
};

}  // namespace postrider::tables
