#pragma once

#include <span>
#include <string>
#include <vector>

#include "databases/log.hpp"
#include "sources/keys_to_pass.hpp"
#include "sources/log/log_cursor.hpp"

namespace postrider::detail {

/// Looks ahead of a cursor for rows of other keys. Each look goes further into the tail, and tries
/// the next few of the numbers below that had no row.
class LogLookout {
 public:
  LogLookout(Log& log, const LogCursor& cursor, std::size_t most_rows)
      : log_(log), cursor_(cursor), most_rows_(most_rows) {}

  bool finds_other_key(const Lease& lease, std::span<const std::string> keys);

  /// The cursor has read these.
  void forget(std::span<const SourceRow> rows);
  void forget(std::span<const Range> runs);

 private:
  [[nodiscard]] std::vector<Range> next_holes(Seq through) const;

  Log& log_;
  const LogCursor& cursor_;
  std::size_t most_rows_;
  KeysToPass keys_;
  RangeSet passed_;  ///< unread rows that were looked at
  Seq passed_through_ = 0;
  Seq next_hole_ = 0;
};

}  // namespace postrider::detail
