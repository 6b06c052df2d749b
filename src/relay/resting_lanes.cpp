#include "relay/resting_lanes.hpp"

#include <utility>

#include "base/transformed.hpp"

namespace postrider::detail {

bool RestingLanes::add(std::shared_ptr<Rest> rest) {
  const std::scoped_lock lock(mutex_);
  if (!beats_by(rest->heartbeat_at)) return false;
  rests_.push_back(std::move(rest));
  return true;
}

void RestingLanes::remove(const std::shared_ptr<Rest>& rest) {
  const std::scoped_lock lock(mutex_);
  std::erase(rests_, rest);
}

void RestingLanes::beat(Doorbell& bell, Instant now) {
  std::unique_lock lock(mutex_);
  next_beat_at_ = now + beat_interval;
  const std::vector<std::shared_ptr<Rest>> rests = rests_;
  lock.unlock();
  if (rests.empty()) return;
  if (!bell.stand_in(transformed(rests, [](const auto& rest) { return &rest->standing; })))
    return wake_all();
  for (const auto& rest : rests) rest->heartbeat_at = now + beat_interval;
}

void RestingLanes::close() {
  next_beat_at_ = Instant::max();
  wake_all();
}

// Under the lock, so that no lane is woken after it has left.
void RestingLanes::wake_all() {
  const std::scoped_lock lock(mutex_);
  for (const auto& rest : rests_) {
    rest->heartbeat_at = Instant();
    rest->wake();
  }
}

}  // namespace postrider::detail
