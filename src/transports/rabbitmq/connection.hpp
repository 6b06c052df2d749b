#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "net/stream.hpp"
#include "net/waiter.hpp"
#include "transports/rabbitmq/frames.hpp"
#include "transports/rabbitmq/settings.hpp"

namespace postrider::rabbitmq {

/// A connection that is logged in, with its main channel open, for one thread. Its owner takes
/// `next` until there is none, adds to `output`, and calls `flush` and `wait`. Any call may throw
/// Broken.
class Connection {
 public:
  Connection(const Broker& broker, const Waiter& waiter);

  /// The next method that has come in, without waiting. Throws ChannelClosed for that method.
  std::optional<Incoming> next();

  FrameWriter& output() { return output_; }

  /// Writes what the socket takes now, and says whether that was all.
  bool flush();

  /// Sleeps until the socket or the waiter has news. Heartbeats depend on it, in both directions.
  void wait(Clock::time_point deadline = Clock::time_point::max());
  /// The same, but what the broker sends stays in the socket.
  void wait_without_reading();

  /// Sends a request and waits for its reply. Other methods that come meanwhile are dropped.
  Incoming call(amqp_method_number_t request, const void* fields, amqp_method_number_t reply);

  /// Needed only after ChannelClosed.
  void open_channel();

  /// How many the broker allows.
  [[nodiscard]] std::uint16_t most_channels() const { return most_channels_; }

  /// The broker's reason, for as long as it does not read from this connection.
  [[nodiscard]] const std::optional<std::string>& blocked() const { return blocked_; }

  /// Sends what is left and says goodbye, if the broker takes it within a moment.
  void close() noexcept;

 private:
  void log_in(const Broker& broker);
  Incoming await(amqp_method_number_t reply);
  void observe(const Incoming& incoming);

  const Waiter& waiter_;
  Clock::duration heartbeat_;
  net::Stream stream_;
  FrameWriter output_;
  FrameReader reader_;
  std::string input_;
  std::string_view unread_;
  Clock::time_point read_at_ = Clock::now();
  Clock::time_point written_at_ = Clock::now();
  bool beating_ = false;
  std::uint16_t most_channels_ = 1;
  std::optional<std::string> blocked_;
};

/// Its name and address, which are safe to log.
std::string describe(const Broker& broker);

}  // namespace postrider::rabbitmq
