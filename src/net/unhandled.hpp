#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>

#include "net/waiter.hpp"

namespace postrider::net {

/// Numbers the messages that a receiver passes on. They may be handled in any order, and are
/// acknowledged in the order of their arrival. Thread-safe.
class Unhandled {
 public:
  using Number = std::uint64_t;

  /// It wakes whenever there is more to acknowledge.
  Waiter& waiter() { return waiter_; }

  Number add(std::size_t bytes = 0);
  /// Whether those that are not handled have too many bytes. It wakes once that is over.
  [[nodiscard]] bool is_full() const;
  /// Passes over those that are abandoned.
  void handle(Number first, std::size_t count);

  /// How many more can be acknowledged since the last call, counted from the oldest.
  std::size_t take_handled();

  /// The connection has ended, and the next knows nothing of these messages.
  void abandon();
  /// Whether it is neither abandoned nor to be acknowledged.
  [[nodiscard]] bool has(Number number) const;

 private:
  Waiter waiter_;
  mutable std::mutex mutex_;
  Number first_ = 0;
  std::deque<std::optional<std::size_t>> sizes_;  ///< from `first_` on; nothing once handled
  std::size_t bytes_ = 0;
  std::size_t handled_ = 0;
};

}  // namespace postrider::net
