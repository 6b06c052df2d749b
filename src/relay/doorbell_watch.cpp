#include "relay/doorbell_watch.hpp"

#include <algorithm>

#include "base/backoff.hpp"
#include "base/log.hpp"

namespace postrider::detail {
namespace {

/// Commits that ring go one at a time, so the bell is armed only below about 100 a second.
constexpr Duration quiet_spell{10};
/// Another relay has the bell, or a writer is at work.
constexpr Duration wait_to_arm_again{250};
constexpr Duration longest_armed_wait{2000};

}  // namespace

void DoorbellWatch::run(const std::stop_token& stop) const {
  for (Duration pause{100}; sleep_for(pause, stop);) {
    pause = wait_to_arm_again;
    if (!serves_a_lane()) continue;
    try {
      if (const auto bell = adapter.open_doorbell()) {
        listen(*bell, stop);
      } else {
        pause = std::chrono::minutes(1);
      }
    } catch (const std::exception& error) {
      // If it is more than the doorbell, the lanes say so.
      log({LogLevel::debug, "doorbell is lost", {{"source", source}, {"reason", error.what()}}});
      pause = std::chrono::seconds(5);
    }
    traffic.resting.close();
    if (traffic.bell_is_armed.exchange(false)) wake_lanes();
  }
}

void DoorbellWatch::listen(Doorbell& bell, const std::stop_token& stop) const {
  if (bell.can_stand_in()) traffic.resting.open(Instant::clock::now());
  while (!stop.stop_requested() && serves_a_lane()) {
    const Instant now = Instant::clock::now();
    if (traffic.resting.beats_by(now)) traffic.resting.beat(bell, now);
    const Duration spell = std::max(quiet_spell, traffic.bustle->between_writes(now));
    const bool is_quiet = now >= traffic.last_seen_at.load() + spell;
    if (is_quiet && !traffic.bell_is_armed && bell.arm()) {
      traffic.bell_is_armed = true;
      wake_lanes();  // for what has committed without a ring
    }
    const Duration longest = traffic.bell_is_armed ? longest_armed_wait
                             : is_quiet            ? wait_to_arm_again
                                                   : spell;
    const Instant until = std::min(now + longest, traffic.resting.next_beat_at());
    const Duration left = std::max(ceil<Duration>(until - Instant::clock::now()), Duration());
    if (!bell.wait(left, stop)) continue;
    const bool was_armed = traffic.bell_is_armed.exchange(false);
    if (was_armed || is_quiet) wake_lanes();
    traffic.last_seen_at = Instant::clock::now();
    if (was_armed) bell.disarm();
  }
}

}  // namespace postrider::detail
