#include "sources/log/sharing/read_sharer.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "sources/log/runs.hpp"

namespace postrider::detail {

/// One call of `read`.
struct ReadSharer::Reading {
  const Lease& lease;
  Budget left;
  Instant now;
  const Listener& listener;
  SourceRows given{};
  Tick freshest = 0;  ///< of the reads that it has taken from
  bool is_over = false;
  std::vector<Tick> finished{};
};

ReadSharer::ReadSharer(Log& log, LogCursor& cursor, WritersWatch& writers, SharedReads& shared,
                       const Lease& lease, std::size_t gaps_in_a_read)
    : log_(log),
      cursor_(cursor),
      writers_(writers),
      shared_(shared),
      member_(shared.join(lease, cursor.high())),
      gaps_in_a_read_(gaps_in_a_read) {}

void ReadSharer::serve(const Destination& destination, const std::function<void()>& wake) {
  block_size_.set_batch_size(destination.batch_size);
  wake_ = wake;
  shared_.wake_by(member_, wake);
}

std::optional<SourceRows> ReadSharer::read(const Lease& lease, Budget budget, Instant now,
                                           const Listener& listener) {
  // The wake that comes with any later commit is still to be heard.
  const Tick last_commit = shared_.last_commit();
  Reading reading{lease, budget, now, listener};
  if (!take_offers(reading) || (reading.freshest == 0 && !fetch(reading))) return std::nullopt;
  if (reading.freshest == 0) {
    reading.given.is_put_off = reading.given.cut_short = true;
  } else {
    is_in_backlog_ = reading.given.cut_short;
    if (!is_in_backlog_ && reading.freshest < last_commit) wake_();
  }
  return std::move(reading.given);
}

// These four return false if the lease is lost.
bool ReadSharer::take_offers(Reading& reading) {
  const SharedReads::Offers offers = shared_.offers_for(member_, reading.now);
  reading.given.lanes_reading = offers.members;
  bool has_more = false;
  for (const SharedReads::Offer& offer : offers.blocks) {
    if (reading.is_over || offer.block->request.unread.high > cursor_.high()) {
      has_more = true;
    } else if (!take(reading, offers, offer)) {
      return false;
    }
  }
  reading.given.cut_short = reading.given.cut_short || has_more;
  shared_.move_on(member_, cursor_.high(), std::exchange(reading.finished, {}));
  return true;
}

bool ReadSharer::take(Reading& reading, const SharedReads::Offers& offers,
                      const SharedReads::Offer& offer) {
  const Block& block = *offer.block;
  writers_.learn_from(block);
  const LogRequest wanted = cursor_.request(reading.left, gaps_in_a_read_);
  std::optional<Portion> portion;
  if (!wanted.skips_tail && block.covers(wanted))
    portion = block.portion_for(reading.lease.claim, wanted, reading.now);
  if (!portion || (portion->found.cut_short && portion->seen.empty())) {
    reading.finished.push_back(block.read);
    return true;
  }
  if (is_in_doubt(*portion, offers, offer.last_parked)) {
    // A query may throw, which must not lose the rows that are taken.
    reading.is_over = !reading.given.rows.empty();
    reading.given.cut_short = reading.given.cut_short || reading.is_over;
    if (reading.is_over) return true;
    if (!read_again(reading, *portion)) return false;
  }
  if (!portion->found.cut_short || portion->last_row() == block.found.rows.back().seq) {
    reading.finished.push_back(block.read);
  } else {
    reading.is_over = true;
  }
  pass(reading, std::move(*portion), block.read);
  return true;
}

// Only the lane itself can begin a line that a row must join, so a summary is good until it parks.
bool ReadSharer::is_in_doubt(const Portion& portion, const SharedReads::Offers& offers,
                             Seq last_parked) const {
  const std::optional<std::set<std::string>>& held = offers.parked->keys;
  const bool knows_lines = held && offers.parked_as_of > parked_by_;
  last_parked = std::max(last_parked, offers.parked->last);
  return portion.lacks_payloads ||
         std::ranges::any_of(portion.found.rows, [&](const SourceRow& row) {
           if (row.kind == SourceRow::Kind::other) return false;
           if (row.seq <= last_parked) return true;
           return row.message && row.message->key &&
                  (!knows_lines || held->contains(*row.message->key));
         });
}

// All of its own rows and no others, so that one snapshot judges each key.
bool ReadSharer::read_again(const Reading& reading, Portion& portion) {
  LogRequest own{.unread = {portion.last_row()}, .budget = reading.left, .skips_tail = true};
  for (const SourceRow& row : portion.found.rows) append_to_runs(own.unread.gaps, row.seq);
  std::optional<LogRows> again = log_.read(reading.lease, own);
  if (again) portion.replace_rows(std::move(*again));
  return again.has_value();
}

bool ReadSharer::fetch(Reading& reading) {
  const auto lanes = static_cast<std::size_t>(reading.lease.claim.destination.lanes);
  const Budget budget =
      block_size_.for_all(reading.left, std::min(lanes, reading.given.lanes_reading));
  LogRequest request = cursor_.request(reading.left, gaps_in_a_read_);
  SharedReads::Turn turn;
  if (!request.skips_tail)
    turn = shared_.ask_for_turn(member_, budget.rows, is_in_backlog_, reading.now);
  if (turn.must_wait) return true;

  auto writers = writers_.look_if_due(request.unread.gaps, reading.now);
  if (writers) request = cursor_.request(reading.left, gaps_in_a_read_);
  const Tick read = shared_.tick();
  if (turn.leases.empty() || request.skips_tail) {
    std::optional<LogRows> found = log_.read(reading.lease, request);
    if (!found) return false;
    pass(reading, {std::move(*found)}, read);
    reading.given.cut_short = reading.given.cut_short || request.skips_tail;
    shared_.move_on(member_, cursor_.high(), {});
    return true;
  }
  request.budget = budget;
  turn.leases.front() = reading.lease;
  std::optional<CommonRows> found = log_.read_for_all(turn.leases, request);
  if (!found || !found->summaries.front()) return false;
  shared_.publish(turn, std::make_shared<const Block>(Block{std::move(request), std::move(*found),
                                                            std::move(writers), turn.begun, read,
                                                            reading.now}));
  return take_offers(reading);
}

void ReadSharer::pass(Reading& reading, Portion portion, Tick read) {
  std::vector<SourceRow>& rows = portion.found.rows;
  SourceRows& given = reading.given;
  const bool has_closed_a_gap =
      cursor_.advance(portion.found, portion.seen, read < writers_.looked_by());
  given.passed += portion.rows() - rows.size();
  given.has_moved = given.has_moved || has_closed_a_gap || given.passed > 0;
  given.cut_short = portion.found.cut_short || portion.found.ended_writer;
  reading.freshest = std::max(reading.freshest, read);

  Budget taken{rows.size()};
  for (const SourceRow& row : rows) taken.bytes += row.message ? row.message->payload.size() : 0;
  block_size_.note(taken);
  Budget& left = reading.left;
  left.rows -= std::min(left.rows, taken.rows);
  left.bytes -= std::min(left.bytes, taken.bytes);
  const bool goes_on = reading.listener(portion);
  reading.is_over = reading.is_over || !goes_on || left.rows == 0 || left.bytes == 0;
  if (given.rows.empty()) {
    given.rows = std::move(rows);
  } else {
    std::ranges::move(rows, std::back_inserter(given.rows));
  }
}

}  // namespace postrider::detail
