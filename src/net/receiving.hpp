#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <postrider/transport.hpp>

#include "net/unhandled.hpp"

namespace postrider::net {

/// One run of a receiver. A thread of its own keeps the connection, and so the heartbeats, going
/// while the caller's thread is in the handler. Messages pass one way, and acknowledgements back.
class Receiving {
 public:
  struct Feed {
    std::string broker{};  ///< its name and address, for logs
    std::string queue{};
    /// Connects, and adds messages until the waiter is stopped. If it throws, it is called again,
    /// and the broker must then repeat all that was not acknowledged.
    std::function<void(Receiving&)> receive{};
    /// Tells the queue from all others of that broker, where its name alone does not.
    std::string full_name{};
  };

  /// `Receiver::run`.
  static void run(const Feed& feed, const Subscription& subscription, const std::stop_token& stop);

  // The rest is for `Feed::receive`.

  /// It wakes whenever more is handled.
  [[nodiscard]] const Waiter& waiter() const { return unhandled_->waiter(); }

  void subscribed();
  /// Why nothing comes while the feed goes on trying; empty once that is over.
  void report_trouble(const std::string& error) const;

  /// The feed bounds how many are unhandled, and leaves out `acknowledge`.
  void add(Arrival arrival);
  /// A relay has enough bytes in hand. A feed that can leaves further messages with the broker.
  [[nodiscard]] bool is_full() const { return unhandled_->is_full(); }

  /// How many messages have been handled since the last call, counted from the oldest.
  std::size_t take_handled() { return unhandled_->take_handled(); }

  /// For trouble that the connection outlives. It logs once in five seconds at most.
  void warn_sparingly(std::string_view event, const std::string& error);

 private:
  struct Received {
    std::vector<Message> messages{};
    Unhandled::Number first = 0;
  };

  Receiving(const Feed& feed, const Subscription& subscription)
      : feed_(feed), subscription_(subscription) {}

  void stay_connected();
  void warn(std::string_view event, const std::string& error) const;
  void abandon();
  std::optional<Received> take(const std::stop_token& stop);
  bool handle(const Received& batch, const std::stop_token& stop);

  const Feed& feed_;
  const Subscription& subscription_;
  /// An Arrival may be acknowledged after the run has ended.
  std::shared_ptr<Unhandled> unhandled_ = std::make_shared<Unhandled>();
  int failures_ = 0;  ///< these two are of the feed's thread alone
  Clock::time_point quiet_until_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  Received waiting_;
};

/// What a broker's Receiver is made of.
struct Feeding {
  std::string broker{};   ///< its name and address, for errors
  std::string address{};  ///< as on record
  /// Asked at the start of each run. It may throw ConfigError.
  std::function<Receiving::Feed(const Subscription&)> feed_for{};
  std::function<std::string(const Waiter&)> probe{};
};

std::unique_ptr<Receiver> make_receiver(Feeding feeding);

}  // namespace postrider::net
