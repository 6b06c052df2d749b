#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "databases/delayed_runs.hpp"
#include "databases/mysql/connection.hpp"

namespace postrider::mysql {

/// Gives committed messages their numbers, in the order of their insertion. Long runs of delayed
/// ones are put off and numbered a few at a time, so that others need not wait. Thread-safe.
class Numbering {
 public:
  /// The highest number so far, if a committed message has none.
  static std::optional<detail::Seq> last_if_any_waits(Connection& db);

  struct Done {
    detail::Seq last;  ///< the highest number now
    bool is_full;      ///< it gave as many as it does at once
  };

  /// Its caller has the turn, and `last` is the highest number so far.
  Done number_some(Connection& db, detail::Seq last, bool also_put_off);

 private:
  std::vector<std::int64_t> next_rows(Connection& db);
  void put_off_delayed(Connection& db, std::span<const std::int64_t> rows);

  std::mutex mutex_;
  std::string life_;             ///< of the server, which may count anew in another
  detail::DelayedRuns put_off_;  ///< by their `inserted`
};

}  // namespace postrider::mysql
