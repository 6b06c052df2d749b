#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <postrider/transport.hpp>

#include "transports/sender.hpp"

namespace postrider::test {

/// Runs a Receiver on a thread, and keeps the messages whose `handle` returned.
class Collector {
 public:
  using Hook = std::function<void(const Message&)>;

  explicit Collector(std::unique_ptr<Receiver> receiver, std::string consumer = "collector",
                     std::vector<std::string> types = {message_type});

  [[nodiscard]] std::vector<Message> messages() const;

  /// Has `hook` called inside `handle` for each message. If it throws, that call keeps nothing.
  void before_each(Hook hook);

  /// Returns once `Receiver::run` has.
  void stop();

 private:
  void handle(std::span<const Message> messages);

  std::unique_ptr<Receiver> receiver_;
  Subscription subscription_;
  mutable std::mutex mutex_;
  Hook hook_;
  std::vector<Message> messages_;
  std::jthread thread_;
};

}  // namespace postrider::test
