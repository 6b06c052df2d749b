// How a lane reads, within the relay's memory.
#include <algorithm>
#include <utility>

#include "relay/lane_driver.hpp"

namespace postrider::detail {
namespace {

/// Guests park rows too, of which the holder hears nothing.
constexpr Duration longest_wait_beside_guests{1000};
/// For the answers that are about to come, so that their messages are not sent again.
constexpr Duration grace_to_give_way{1000};

}  // namespace

void LaneDriver::count_memory(Instant now) {
  memory_.hold(term_->lane.memory(), term_->reader->kept_bytes(), now);
}

// The lane ends, and a new one starts from its checkpoint with an empty window.
void LaneDriver::give_way_if_asked(Instant now) {
  if (!term_ || !memory_.must_give_way()) return;
  if (has_just_failed_) {
    drop_lane();  // its database may be down for long
  } else if (!term_->is_ending) {
    term_->starts_again = true;
    stop_lane(now, grace_to_give_way);
  }
}

bool LaneDriver::read_source(Budget budget, Instant now) try {
  // Before the read, which must find all that committed without a ring.
  Traffic& traffic = *setup_.traffic;
  const bool bell_is_armed = traffic.bell_is_armed;
  const auto read = term_->reader->read(keeper_.lease(), memory_.begin_read(budget, now), now);
  if (!read) return false;
  term_->has_read = true;
  term_->has_read_under_bell = bell_is_armed && !read->is_put_off;
  if (read->has_freed_lines) term_->lane.look_at_parked(now);
  for (const Settlement& death : term_->lane.on_read(*read, now, bell_is_armed))
    reporter_.settled(death);
  count_memory(now);
  memory_.end_read(read->rows.size(), now);
  if (!read->rows.empty() || read->passed > 0) traffic.note_rows(now);
  if (!read->cut_short && !read->is_put_off && !read->wants_checkpoint) {
    term_->lane.put_off_poll(
        now + std::min(traffic.bustle->between_polls(now), setup_.destination.poll_interval));
  }
  return true;
} catch (const ReadRoom::Refused&) {
  memory_.end_reservation(now);
  return true;
}

bool LaneDriver::read_parked(ParkedRequest request, Instant now) {
  term_->reader->amend(request);
  const Lease& lease = keeper_.lease();
  request.budget = memory_.begin_read(request.budget, now);
  std::optional<ParkedRows> read;
  try {
    read = lease.claim.as_guest
               ? ParkedRows{.backlogs = std::vector<BacklogRead>(request.backlogs.size())}
               : ledger_.read_parked(lease, request);
  } catch (const ReadRoom::Refused&) {
    memory_.end_reservation(now);
    term_->lane.on_parked(request, {.next_due_in = Duration::zero()}, now);
    return true;
  }
  if (!read) return false;
  if (source_.is_shared()) {
    read->next_due_in =
        std::min(read->next_due_in.value_or(Duration::max()), longest_wait_beside_guests);
  }
  term_->reader->revise(*read);
  term_->reader->recall(request, *read);
  term_->lane.on_parked(request, *read, now);
  count_memory(now);
  memory_.end_read(read->rows.size(), now);
  return true;
}

}  // namespace postrider::detail
