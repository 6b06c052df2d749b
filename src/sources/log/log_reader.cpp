#include "sources/log/log_reader.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "sources/log/log_cursor.hpp"
#include "sources/log/log_lookout.hpp"
#include "sources/log/sharing/bridges.hpp"
#include "sources/log/sharing/read_sharer.hpp"

namespace postrider::detail {
namespace {

/// Where a read is full of delayed rows, it *skims* the log for runs of them, and puts those off.
/// They stay gaps in the stored position. The lane gets them a *lot* at a time, each after a read
/// of the tail, and parks one lot before it gets the next.
class LogReader final : public SourceReader {
 public:
  LogReader(Log& log, const Acquired& acquired, const LogLimits& limits,
            std::shared_ptr<SharedReads> shared)
      : log_(log),
        limits_(limits),
        shared_(std::move(shared)),
        cursor_(acquired.position, log.has_late_commits() ? limits.gaps_in_a_page : 0),
        lookout_(log, cursor_, limits.rows_in_a_look),
        writers_(log, cursor_, *shared_, limits.gaps_in_a_read),
        sharer_(log, cursor_, writers_, *shared_, acquired.lease, limits.gaps_in_a_read) {}

  void serve(const Destination& destination, const std::function<void()>& wake) override {
    sharer_.serve(destination, wake);
  }

  std::optional<SourceRows> read(const Lease& lease, Budget budget, Instant now) override {
    if (is_skimming_) {
      skim(now);
      return SourceRows{.cut_short = true};
    }
    const bool is_lots_turn = !put_off_.empty() && has_read_tail_ && !has_given_lot_;
    std::optional<SourceRows> read =
        is_lots_turn ? read_lot(lease, budget, now) : read_unread(lease, budget, now);
    if (!read || read->is_put_off) return read;
    has_read_tail_ = !is_lots_turn;
    has_given_lot_ = has_given_lot_ || is_lots_turn;
    unsaved_delayed_ += count_delayed(read->rows);
    read->wants_checkpoint = is_lots_turn || unsaved_delayed_ >= limits_.delayed_in_a_lot;
    read->cut_short = read->cut_short || !put_off_.empty();
    lookout_.forget(read->rows);
    return read;
  }

  bool has_other_keys(const Lease& lease, std::span<const std::string> keys, Instant now) override {
    if (!put_off_.empty()) return true;
    writers_.look_if_due({}, now);
    return lookout_.finds_other_key(lease, keys);
  }

  void prepare(Checkpoint& checkpoint) override {
    std::vector<Range> left = bridges_.among(checkpoint.unsettled);
    std::ranges::copy(put_off_.seqs().ranges(), std::back_inserter(left));
    checkpoint.position = cursor_.position(checkpoint.unsettled, left);
    checkpoint.closed_through = cursor_.closed_through();
  }

  void settle(const Checkpoint& checkpoint) override {
    const auto may_be_in_a_line = [](const Parking& one) {
      return one.state != ParkedState::delayed;
    };
    if (std::ranges::any_of(checkpoint.parked, may_be_in_a_line)) sharer_.note_parking();
    cursor_.on_stored();
    has_given_lot_ = false;
    unsaved_delayed_ = 0;
  }

  bool tend(Instant now) override {
    shared_->drop_old_blocks(now);
    return false;
  }

  [[nodiscard]] std::size_t kept_bytes() const override { return shared_->bytes_of_each(); }

 private:
  static std::size_t count_delayed(std::span<const SourceRow> rows) {
    return static_cast<std::size_t>(
        std::ranges::count(rows, SourceRow::Kind::delayed, &SourceRow::kind));
  }

  static std::size_t lanes_of(const Lease& lease) {
    return static_cast<std::size_t>(lease.claim.destination.lanes);
  }

  std::optional<SourceRows> read_unread(const Lease& lease, Budget budget, Instant now) {
    auto read = sharer_.read(lease, budget, now, [&](const Portion& portion) {
      bridges_.note(portion);
      lookout_.forget(portion.seen);
      if (portion.found.cut_short && portion.last_row() >= skim_from_ && !put_off_.is_full() &&
          2 * count_delayed(portion.found.rows) * lanes_of(lease) >= portion.rows()) {
        is_skimming_ = true;
        skim_from_ = portion.last_row() + 1;
      }
      return !is_skimming_;
    });
    if (read && !read->cut_short) skim_from_ = 0;
    return read;
  }

  void skim(Instant now) {
    const auto most_rows = static_cast<Seq>(limits_.rows_in_a_skim);
    Seq found = 0;
    const Seq next = skim_from_ + most_rows;
    for (const DelayedRun& run : log_.delayed_runs({skim_from_, next - 1}, limits_.run_length)) {
      if (put_off_.is_full()) break;
      for (const Range unread : cursor_.pass(run.seqs)) {
        put_off_.add(unread, now + run.first_due_in);
        found += unread.size();
      }
    }
    skim_from_ = next;
    is_skimming_ = 2 * found >= most_rows && !put_off_.is_full();
  }

  std::optional<SourceRows> read_lot(const Lease& lease, Budget budget, Instant now) {
    const std::vector<Range> lot =
        put_off_.take(std::min(budget.rows, limits_.delayed_in_a_lot * lanes_of(lease)));
    RangeSet left(lot);
    const auto put_back = [&] {
      for (const Range run : left.ranges()) put_off_.add(run, now);
    };
    std::optional<LogRows> found;
    try {
      found =
          log_.read(lease, {.unread = {cursor_.high(), lot}, .budget = budget, .skips_tail = true});
    } catch (...) {
      put_back();  // a checkpoint follows
      throw;
    }
    if (found) left.remove({1, found->cut_short ? found->rows.back().seq : cursor_.high()});
    put_back();
    if (!found) return std::nullopt;
    // Those that are due by now are parked too, or they would fill the window ahead of the tail.
    for (SourceRow& row : found->rows) {
      if (row.kind != SourceRow::Kind::other) row = {row.seq, SourceRow::Kind::delayed};
    }
    return SourceRows{.rows = std::move(found->rows), .has_moved = true};
  }

  Log& log_;
  const LogLimits limits_;
  const std::shared_ptr<SharedReads> shared_;
  LogCursor cursor_;
  LogLookout lookout_;
  WritersWatch writers_;
  ReadSharer sharer_;
  Bridges bridges_;

  DelayedRuns put_off_;
  bool is_skimming_ = false;
  Seq skim_from_ = 0;  ///< below it, the present backlog has been skimmed
  bool has_read_tail_ = false;
  bool has_given_lot_ = false;
  std::size_t unsaved_delayed_ = 0;
};

}  // namespace

std::unique_ptr<SourceReader> open_log_reader(Log& log, const Acquired& acquired,
                                              const LogLimits& limits,
                                              std::shared_ptr<SharedReads> shared) {
  return std::make_unique<LogReader>(log, acquired, limits, std::move(shared));
}

}  // namespace postrider::detail
