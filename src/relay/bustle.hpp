#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>

#include "base/instant.hpp"

namespace postrider::detail {

/// How many of a relay's sources have messages at present. The more do, the larger the batches in
/// which each is served, or their servers would do little but answer polls. Thread-safe.
class Bustle {
 public:
  /// A source has had rows. `counted_in` is its own, so that it counts once in each second.
  void note(std::atomic<std::int64_t>& counted_in, Instant now) {
    const std::int64_t second = second_of(now);
    if (counted_in.exchange(second) == second) return;
    const std::scoped_lock lock(mutex_);
    if (second > second_) {
      before_ = second == second_ + 1 ? counted_ : 0;
      counted_ = 0;
      second_ = second;
    }
    ++counted_;
  }

  /// The least time between two polls of a lane, which makes 2,000 a second for one lane of each.
  [[nodiscard]] Duration between_polls(Instant now) const {
    const std::scoped_lock lock(mutex_);
    return Duration(second_of(now) > second_ + 1 ? 0 : std::max(before_, counted_) / 2);
  }

  /// Likewise between two checkpoints, and before a doorbell is armed.
  [[nodiscard]] Duration between_writes(Instant now) const {
    return std::min(10 * between_polls(now), Duration(1000));
  }

 private:
  static std::int64_t second_of(Instant instant) {
    return floor<std::chrono::seconds>(instant.time_since_epoch()).count();
  }

  mutable std::mutex mutex_;
  std::int64_t second_ = 0;
  int counted_ = 0;
  int before_ = 0;
};

}  // namespace postrider::detail
