#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "databases/log.hpp"
#include "lane/position.hpp"
#include "sources/log/gap_pages.hpp"

namespace postrider::detail {

/// Which numbers of the log a lane has read.
///
/// Numbers are drawn before commit, so one that a read passed may still get its row. Such a gap
/// closes only when every writer that could hold it has ended and a later read finds it empty.
/// Until one of them ends it is *dormant*, and costs neither reads nor checkpoints anything.
class LogCursor {
 public:
  explicit LogCursor(const Position& position, std::size_t gaps_in_a_page = 0);

  /// It has more than `most_gaps` only if a read of fewer would have to be repeated.
  LogRequest request(Budget budget, std::size_t most_gaps = SIZE_MAX);

  /// Takes the answer to the latest request, in which the numbers of `seen` had rows too. One that
  /// is older than the last look at the writers closes no gap. Returns whether it closed any.
  bool advance(const LogRows& batch, std::span<const Range> seen = {},
               bool predates_observation = false);

  /// Counts numbers that have their rows as read. Gives those that were not.
  std::vector<Range> pass(Range seqs);

  /// Takes the writers that are open now.
  void observe(std::span<const Writer> open);

  /// All that was read, less `unsettled` and `put_off`. It leaves out the pages that are stored.
  Position position(std::span<const Seq> unsettled, std::span<const Range> put_off = {});
  void on_stored() { pages_.on_stored(); }

  [[nodiscard]] Seq high() const { return high_; }
  [[nodiscard]] const RangeSet& gaps() const { return gaps_; }
  [[nodiscard]] Seq dormant_through() const;
  [[nodiscard]] Seq closed_through() const { return closed_through_; }

 private:
  /// Only `writers` can still commit a row into the gaps up to `through`.
  struct Watch {
    Seq through = 0;
    std::vector<Writer> writers{};
    Seq swept_through = 0;  ///< so far they were read after the last of the other writers had ended
    bool lasting = false;   ///< seen twice, so it lists no writer that is about to end anyway

    /// Whether a read can tell if the gaps that were swept are still empty.
    [[nodiscard]] bool lets_gaps_sleep() const;
  };

  static void drop_ended_writers(Watch& watch, std::span<const Writer> open);
  void wake(std::uint64_t transaction);
  void remove_gaps(Range seqs);
  bool sweep(Seq read_through);
  void merge_equal_watches();

  Seq high_;
  RangeSet gaps_;
  GapPages pages_;
  std::vector<Watch> watches_;  ///< ascending by `through`
  Seq closed_through_ = 0;
  std::optional<Seq> asked_through_;  ///< if the latest request ended before the tail
};

}  // namespace postrider::detail
