#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "base/instant.hpp"
#include "relay/bustle.hpp"
#include "relay/resting_lanes.hpp"
#include "sources/source.hpp"

namespace postrider::detail {

/// What the lanes of a source and its DoorbellWatch tell each other.
struct Traffic {
  std::shared_ptr<Bustle> bustle = std::make_shared<Bustle>();  ///< of the whole relay
  std::atomic<std::int64_t> counted_in = 0;                     ///< see Bustle
  std::atomic<Instant> last_seen_at{};
  /// While it is, a lane that has read to the end of the log need not poll briskly.
  std::atomic<bool> bell_is_armed = false;
  RestingLanes resting{};

  void note_rows(Instant now) {
    last_seen_at = now;
    bustle->note(counted_in, now);
  }
};

/// Arms a source's doorbell whenever the log is quiet, and wakes the lanes when it rings. It also
/// makes the heartbeats of the lanes that rest.
struct DoorbellWatch {
  std::string source;
  SourceAdapter& adapter;
  Traffic& traffic;
  std::function<bool()> serves_a_lane;
  std::function<void()> wake_lanes;

  void run(const std::stop_token& stop) const;

 private:
  void listen(Doorbell& bell, const std::stop_token& stop) const;
};

}  // namespace postrider::detail
