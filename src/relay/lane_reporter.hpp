#pragma once

#include <exception>
#include <mutex>
#include <string>

#include <postrider/log.hpp>
#include <postrider/relay.hpp>

#include "relay/lane.hpp"

namespace postrider::detail {

/// Turns what happens in a lane into log records, and into a state that other threads can read.
class LaneReporter {
 public:
  struct Snapshot {
    LaneHealth health{};
    bool busy = false;  ///< the lane has work in hand, so its destination is not idle
    std::exception_ptr halted_by{};
  };

  LaneReporter(std::string source, std::string destination, int lane);

  void settled(const Settlement& settlement, const Outcome& outcome);
  void entered(LaneHealth::State state, const std::string& reason, bool busy);
  void lost_lease();
  /// Call it while `error` is being handled.
  void halted(const std::exception& error);

  [[nodiscard]] Snapshot snapshot() const;

 private:
  [[nodiscard]] LogRecord record(LogLevel level, std::string_view event) const;

  mutable std::mutex mutex_;
  Snapshot snapshot_;  ///< the lane's thread alone writes it, and so reads it without the lock
  struct {
    std::int64_t delivered = 0;
    std::int64_t dropped = 0;
  } counts_;
};

}  // namespace postrider::detail
