// How a lane that has nothing to do leaves its heartbeats to the doorbell.
#include <algorithm>
#include <utility>

#include "relay/lane_driver.hpp"

namespace postrider::detail {
namespace {

constexpr Duration longest_rest{60'000};

}  // namespace

bool LaneDriver::may_rest() const {
  // A shorter lease needs more heartbeats.
  if (!setup_.traffic->resting.beats_by(heartbeat_at_) ||
      keeper_.heartbeat_interval() < RestingLanes::beat_interval) {
    return false;
  }
  if (stopping_ || has_just_failed_ || !keeper_.claim().trouble.empty()) return false;
  if (!term_) return !keeper_.is_rightful();
  return term_->has_read_under_bell && !term_->is_ending && term_->lane.idle() &&
         term_->lane.outage().empty() && term_->writer.stored_gaps() == 0 &&
         !term_->writer.owes_a_count() && memory_.is_at_ease();
}

Instant LaneDriver::rest_if_idle(Instant now, Instant next) {
  if (next <= now || !may_rest()) return next;
  auto rest = std::make_shared<RestingLanes::Rest>(
      keeper_.standing(term_.has_value()), [this] { mailbox_.wake(); }, heartbeat_at_);
  if (!setup_.traffic->resting.add(rest)) return next;
  rest_ = std::move(rest);
  rests_until_ = now + longest_rest;
  if (term_) {
    term_->lane.put_off_poll(rests_until_);
    rests_until_ = perform(term_->lane.next_action(now), now);
  }
  return next_look_at_doorbell(now);
}

// The doorbell's connection may hang for longer than a lease lasts.
Instant LaneDriver::next_look_at_doorbell(Instant now) const {
  return std::min(rests_until_, now + keeper_.claim().ttl / 3);
}

bool LaneDriver::may_rest_on(Instant now) const {
  return rest_ && !mailbox_.has_mail() && now < rests_until_ &&
         now < rest_->heartbeat_at.load() + RestingLanes::beat_interval;
}

void LaneDriver::end_rest(Instant now) {
  if (!rest_) return;
  setup_.traffic->resting.remove(rest_);
  heartbeat_at_ = std::exchange(rest_, nullptr)->heartbeat_at;
  lease_ends_at_ =
      std::max(lease_ends_at_, heartbeat_at_ - RestingLanes::beat_interval + keeper_.claim().ttl);
  if (!term_) return;
  // What other lanes have read for it meanwhile is out of date.
  if (heartbeat_at_ == Instant()) source_.note_commit();
  if (term_->reader->tend(now)) term_->lane.ask_for_checkpoint();
  term_->lane.wake();
}

}  // namespace postrider::detail
