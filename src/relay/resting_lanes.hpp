#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "base/instant.hpp"
#include "databases/doorbell.hpp"

namespace postrider::detail {

/// The lanes of a source that have nothing to do. They sleep, and the doorbell makes one heartbeat
/// for all of them. Thread-safe.
class RestingLanes {
 public:
  static constexpr Duration beat_interval{1000};

  struct Rest {
    Rest(LaneStanding its_standing, std::function<void()> wakes, Instant due_at)
        : standing(std::move(its_standing)), wake(std::move(wakes)), heartbeat_at(due_at) {}

    LaneStanding standing;
    std::function<void()> wake;
    /// When the lane is next to make a heartbeat, once it is awake.
    std::atomic<Instant> heartbeat_at;
  };

  /// Whether a heartbeat for all comes no later than this.
  [[nodiscard]] bool beats_by(Instant instant) const { return next_beat_at_.load() <= instant; }
  [[nodiscard]] Instant next_beat_at() const { return next_beat_at_; }

  /// False if there are no such heartbeats any more.
  bool add(std::shared_ptr<Rest> rest);
  void remove(const std::shared_ptr<Rest>& rest);

  // For the doorbell's thread.
  void open(Instant now) { next_beat_at_ = now + beat_interval; }
  /// Wakes them if anything has changed, or could not be renewed.
  void beat(Doorbell& bell, Instant now);
  void close();

 private:
  void wake_all();

  std::mutex mutex_;
  std::vector<std::shared_ptr<Rest>> rests_;
  std::atomic<Instant> next_beat_at_ = Instant::max();
};

}  // namespace postrider::detail
