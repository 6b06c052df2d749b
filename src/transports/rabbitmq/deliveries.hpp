#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include <postrider/message.hpp>

namespace postrider::rabbitmq {

/// Passes messages from the I/O thread to the handler's, and acknowledgements back. The broker's
/// prefetch limit bounds it. Thread-safe.
class Deliveries {
 public:
  struct Batch {
    std::vector<Message> messages{};
    std::uint64_t last_tag = 0;
    std::uint64_t channel = 0;  ///< counts channels, as a tag means nothing on a later one
  };

  void add(std::uint64_t tag, Message message);

  /// The tag up to which all is handled, if that has moved.
  std::optional<std::uint64_t> take_handled();

  /// The channel is gone, and the broker will send again all that was not acknowledged.
  void abandon();

  /// Waits for messages and takes all that have come; nothing after `stop`.
  std::optional<Batch> take(const std::stop_token& stop);

  [[nodiscard]] bool is_abandoned(const Batch& batch) const;
  void mark_handled(const Batch& batch);

 private:
  mutable std::mutex mutex_;
  std::condition_variable_any added_;
  Batch waiting_;
  std::optional<std::uint64_t> handled_;
};

}  // namespace postrider::rabbitmq
