#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include <postrider/message.hpp>

#include "lane/lease.hpp"

namespace postrider::detail {

/// What a lane has, and what its last heartbeat has told it.
struct LaneStanding {
  Claim claim{};
  std::string token{};  ///< empty without the lease
  std::vector<std::string> candidates{};
  std::int64_t operator_changes = 0;
};

/// Tells a relay of commits in other processes. Polling is correct without it, so it only ever cuts
/// a wait short. For one thread, which must not stay away from `wait` for long. After an exception,
/// throw it away.
class Doorbell {
 public:
  virtual ~Doorbell() = default;

  /// True if, from now until `disarm`, each commit of a message rings. That slows writers down.
  virtual bool arm() = 0;
  virtual void disarm() = 0;

  /// Whether it rang. It may also ring while it is not armed.
  virtual bool wait(Duration longest, const std::stop_token& stop) = 0;

  [[nodiscard]] virtual bool can_stand_in() const { return false; }
  /// Renews these lanes' candidacies and leases. False unless it has, and neither a heartbeat nor a
  /// read of theirs would find anything new since the last call.
  virtual bool stand_in(std::span<const LaneStanding* const> /*lanes*/) { return false; }
};

}  // namespace postrider::detail
