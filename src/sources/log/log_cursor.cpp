#include "sources/log/log_cursor.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "sources/log/runs.hpp"

namespace postrider::detail {
namespace {

const Writer* find_writer(std::span<const Writer> writers, const std::string& id) {
  const auto found = std::ranges::find(writers, id, &Writer::id);
  return found == writers.end() ? nullptr : &*found;
}

}  // namespace

bool LogCursor::Watch::lets_gaps_sleep() const {
  const auto has_id = [](const Writer& writer) { return writer.transaction.has_value(); };
  return writers.empty() || (lasting && std::ranges::all_of(writers, has_id));
}

LogCursor::LogCursor(const Position& position, std::size_t gaps_in_a_page)
    : high_(position.high), gaps_(position.gaps), pages_(gaps_in_a_page) {}

Seq LogCursor::dormant_through() const {
  Seq through = 0;
  for (const Watch& watch : watches_) {
    if (!watch.lets_gaps_sleep()) break;
    through = std::max(through, watch.swept_through);
    if (watch.swept_through < watch.through) break;
  }
  return through;
}

LogRequest LogCursor::request(Budget budget, std::size_t most_gaps) {
  LogRequest request{.unread = {.high = high_}, .budget = budget};
  const Seq dormant = dormant_through();
  Seq may_sleep_through = 0;
  for (const Watch& watch : watches_) {
    if (!watch.lets_gaps_sleep()) break;
    if (may_sleep_through < dormant) {
      for (const Writer& writer : watch.writers)
        request.dormant_writers.push_back(writer.transaction.value());
    }
    may_sleep_through = watch.through;
  }
  // A read may stop short of the tail where the next can go on from there.
  std::vector<Range>& gaps = request.unread.gaps;
  gaps = gaps_.within({dormant + 1, may_sleep_through}, most_gaps);
  request.skips_tail = gaps.size() == most_gaps;
  if (!request.skips_tail) gaps = gaps_.within({dormant + 1, high_});
  asked_through_ = request.skips_tail ? std::optional(gaps.back().last) : std::nullopt;
  return request;
}

bool LogCursor::advance(const LogRows& batch, std::span<const Range> seen,
                        bool predates_observation) {
  if (batch.ended_writer) {
    wake(*batch.ended_writer);
    return false;
  }
  const Seq last_row =
      std::max(batch.rows.empty() ? 0 : batch.rows.back().seq, seen.empty() ? 0 : seen.back().last);
  const bool is_whole = !batch.cut_short && !asked_through_;
  const Seq high = std::max({high_, last_row, is_whole ? batch.last_drawn : 0});
  gaps_.add({high_ + 1, high});
  high_ = high;
  for (const Range run : seen) remove_gaps(run);
  if (seen.empty())
    for_each_run(batch.rows, &SourceRow::seq, [this](Range run) { remove_gaps(run); });
  if (predates_observation) return false;
  return sweep(batch.cut_short ? last_row
                               : asked_through_.value_or(std::numeric_limits<Seq>::max()));
}

// Only `observe` lets go of a writer. Until then its gaps are read as if it had no id.
void LogCursor::wake(std::uint64_t transaction) {
  for (Watch& watch : watches_) {
    for (Writer& writer : watch.writers) {
      if (writer.transaction != transaction) continue;
      writer.transaction.reset();
      watch.swept_through = 0;
    }
  }
}

std::vector<Range> LogCursor::pass(Range seqs) {
  gaps_.add({high_ + 1, seqs.last});
  high_ = std::max(high_, seqs.last);
  std::vector<Range> unread = gaps_.within(seqs);
  for (const Range gap : unread) remove_gaps(gap);
  return unread;
}

void LogCursor::remove_gaps(Range seqs) {
  gaps_.remove(seqs);
  pages_.touch(seqs);
}

bool LogCursor::sweep(Seq read_through) {
  const Seq closed_before = closed_through_;
  for (Watch& watch : watches_) {
    watch.swept_through = std::max(watch.swept_through, std::min(watch.through, read_through));
    if (watch.writers.empty()) {
      closed_through_ = std::max(closed_through_, std::min(watch.through, read_through));
    }
  }
  remove_gaps({closed_before + 1, closed_through_});
  std::erase_if(watches_, [this](const Watch& watch) {
    return gaps_.empty() || watch.through <= closed_through_;
  });
  return closed_through_ > closed_before;
}

void LogCursor::observe(std::span<const Writer> open) {
  for (Watch& watch : watches_) drop_ended_writers(watch, open);
  merge_equal_watches();
  if (watches_.empty() || watches_.back().through < high_) {
    watches_.push_back({.through = high_, .writers = {open.begin(), open.end()}});
  }
}

void LogCursor::drop_ended_writers(Watch& watch, std::span<const Writer> open) {
  std::vector<Writer> remaining;
  bool may_have_prepared = false;
  for (const Writer& writer : watch.writers) {
    if (const Writer* const still_open = find_writer(open, writer.id)) {
      remaining.push_back(*still_open);
    } else {
      watch.swept_through = 0;
      may_have_prepared = may_have_prepared || !writer.prepared;
    }
  }
  // A writer that is gone may live on as any of the prepared transactions, under another id.
  for (const Writer& writer : open) {
    if (may_have_prepared && writer.prepared && find_writer(remaining, writer.id) == nullptr) {
      remaining.push_back(writer);
    }
  }
  watch.writers = std::move(remaining);
  watch.lasting = true;
}

void LogCursor::merge_equal_watches() {
  std::vector<Watch> merged;
  for (Watch& watch : watches_) {
    if (!merged.empty() && std::ranges::is_permutation(merged.back().writers, watch.writers, {},
                                                       &Writer::id, &Writer::id)) {
      const Watch& earlier = merged.back();
      watch.swept_through = earlier.swept_through < earlier.through
                                ? earlier.swept_through
                                : std::max(earlier.through, watch.swept_through);
      merged.pop_back();
    }
    merged.push_back(std::move(watch));
  }
  watches_ = std::move(merged);
}

Position LogCursor::position(std::span<const Seq> unsettled, std::span<const Range> put_off) {
  Position position{high_};
  pages_.fill(position, gaps_);
  RangeSet gaps(position.gaps);
  for (const Range run : put_off) gaps.add(run);
  for_each_run(unsettled, std::identity(), [&gaps](Range run) { gaps.add(run); });
  position.gaps = gaps.ranges();
  return position;
}

}  // namespace postrider::detail
