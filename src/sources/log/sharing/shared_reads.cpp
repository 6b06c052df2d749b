#include "sources/log/sharing/shared_reads.hpp"

#include <algorithm>
#include <utility>

namespace postrider::detail {
namespace {

using namespace std::chrono_literals;

constexpr Duration longest_keeping = 2s;
/// Then another lane tries, as that one's connection may hang.
constexpr Duration longest_wait_for_a_turn = 1s;
/// Lanes take a while to get their leases and to connect.
constexpr Duration time_to_get_going = 2s;
constexpr Duration silence_of_a_stalled_lane = 500ms;
constexpr std::chrono::microseconds longest_wait_for_each_row = 30us;

}  // namespace

SharedReads::Member SharedReads::join(const Lease& lease, Seq high) {
  const std::scoped_lock lock(mutex_);
  ++reader_count_;
  return readers_.emplace(tick(), Reader{lease, high}).first->first;
}

void SharedReads::wake_by(Member member, std::function<void()> wake) {
  const std::scoped_lock lock(mutex_);
  readers_.at(member).wake = std::move(wake);
}

void SharedReads::leave(Member member) {
  const std::scoped_lock lock(mutex_);
  take_all_back(readers_.at(member));
  readers_.erase(member);
  --reader_count_;
}

SharedReads::Offers SharedReads::offers_for(Member member, Instant now) {
  const std::scoped_lock lock(mutex_);
  Reader& reader = readers_.at(member);
  reader.has_new_offer = reader.waits = false;
  reader.first_read_at = reader.first_read_at.value_or(now);
  reader.last_read_at = now;
  Offers offers{{}, reader.parked, reader.parked_as_of, readers_.size()};
  for (const auto& [read, offer] : reader.offers) offers.blocks.push_back(offer);
  return offers;
}

void SharedReads::move_on(Member member, Seq high, std::span<const Tick> finished) {
  const std::scoped_lock lock(mutex_);
  Reader& reader = readers_.at(member);
  reader.high = high;
  for (const Tick block : finished) take_back(reader, block);
}

SharedReads::Turn SharedReads::ask_for_turn(Member member, std::size_t most_rows,
                                            bool is_in_backlog, Instant now) {
  const auto rows = static_cast<Seq>(std::min<std::size_t>(most_rows, INT32_MAX));
  std::unique_lock lock(mutex_);
  Reader& asker = readers_.at(member);
  if (asker.has_lost_lease) return {};
  if (asker.has_new_offer) asker.wake();
  const auto reads_the_same = [&](const auto& entry) {
    const Reader& other = entry.second;
    return other.turn_began_at && now < *other.turn_began_at + longest_wait_for_a_turn &&
           other.high <= asker.high && asker.high < other.high + rows;
  };
  asker.waits = asker.has_new_offer || std::ranges::any_of(readers_, reads_the_same);
  if (asker.waits || (is_in_backlog && should_let_others_catch_up(asker, now)))
    return {.must_wait = true};

  Turn turn{.members = {member}, .begun = tick()};
  bool is_of_use = false;
  for (const auto& [id, other] : readers_) {
    if (id == member || other.has_lost_lease || other.high <= asker.high - limits_.reach) continue;
    turn.members.push_back(id);
    is_of_use = is_of_use || other.high < asker.high + rows;
  }
  if (!is_of_use) return {};
  for (const Member id : turn.members) turn.leases.push_back(readers_.at(id).lease);
  asker.turn_began_at = last_turn_at_ = now;
  lock.unlock();
  turn.hold = {nullptr, [this, member](void* /*nothing*/) { end_turn(member); }};
  return turn;
}

// A backlog is only done when its last lane is, so running ahead of one's siblings gains little and
// has the log read twice. Another destination is waited for only while it gets going.
bool SharedReads::should_let_others_catch_up(const Reader& reader, Instant now) const {
  if (kept_bytes_ < limits_.bytes / 4 * 3 || kept_.empty()) return false;
  const Tick oldest = kept_.begin()->first;
  const Block& block = *kept_.begin()->second.block;
  if (reader.offers.contains(oldest) || reader.high < block.request.unread.high ||
      now >= last_turn_at_ + std::ssize(block.found.rows) * longest_wait_for_each_row) {
    return false;
  }
  return std::ranges::any_of(readers_, [&](const auto& entry) {
    const Reader& other = entry.second;
    if (!other.offers.contains(oldest) || !other.first_read_at) return false;
    return now < other.last_read_at + silence_of_a_stalled_lane &&
           (other.lease.destination_id == reader.lease.destination_id ||
            now < *other.first_read_at + time_to_get_going);
  });
}

void SharedReads::publish(Turn& turn, const std::shared_ptr<const Block>& block) {
  const std::shared_ptr<void> hold = std::move(turn.hold);
  const std::size_t bytes = block->bytes();
  const std::scoped_lock lock(mutex_);
  while (!kept_.empty() && kept_bytes_ + bytes > limits_.bytes) drop_oldest_block();
  kept_bytes_ += bytes;
  kept_[block->read] = {block, bytes};
  offer(turn, block);
}

void SharedReads::end_turn(Member member) {
  const std::scoped_lock lock(mutex_);
  readers_.at(member).turn_began_at.reset();
  for (auto& [id, reader] : readers_) {
    if (std::exchange(reader.waits, false)) reader.wake();
  }
}

void SharedReads::offer(const Turn& turn, const std::shared_ptr<const Block>& block) {
  const CommonRows& found = block->found;
  for (std::size_t at = 0; at < turn.members.size(); ++at) {
    const auto member = readers_.find(turn.members[at]);
    if (member == readers_.end()) continue;
    Reader& reader = member->second;
    const std::shared_ptr<const ParkedSummary>& parked = found.summaries[at];
    if (at > 0 && (!parked || reader.has_lost_lease)) {
      reader.has_lost_lease = reader.waits = true;
      take_all_back(reader);
      continue;
    }
    if (block->read > reader.parked_as_of) {
      reader.parked = parked;
      reader.parked_as_of = block->read;
    }
    if (at > 0 && found.cut_short && reader.high >= found.rows.back().seq) continue;
    reader.offers[block->read] = {block, parked->last};
    reader.has_new_offer = true;
    ++kept_.at(block->read).takers;
    const auto is_own = [&](const CommonRow& row) { return is_in_lane(row, reader.lease.claim); };
    if (at > 0 && (found.cut_short || std::ranges::any_of(found.rows, is_own))) reader.waits = true;
  }
}

void SharedReads::take_back(Reader& reader, Tick block) {
  if (reader.offers.erase(block) == 0) return;
  const auto kept = kept_.find(block);
  if (--kept->second.takers > 0) return;
  kept_bytes_ -= kept->second.bytes;
  kept_.erase(kept);
}

void SharedReads::take_all_back(Reader& reader) {
  while (!reader.offers.empty()) take_back(reader, reader.offers.begin()->first);
}

void SharedReads::drop_oldest_block() {
  const Tick oldest = kept_.begin()->first;
  for (auto& [id, reader] : readers_) take_back(reader, oldest);
}

// A lane that goes on reading keeps its blocks, however slow its destination is.
void SharedReads::drop_old_blocks(Instant now) {
  const std::scoped_lock lock(mutex_);
  for (auto& [id, reader] : readers_) {
    if (now < reader.last_read_at + longest_keeping) continue;
    const std::map<Tick, Offer>& offers = reader.offers;
    while (!offers.empty() && now >= offers.begin()->second.block->at + longest_keeping)
      take_back(reader, offers.begin()->first);
  }
}

}  // namespace postrider::detail
