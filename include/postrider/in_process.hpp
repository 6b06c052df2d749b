#pragma once

#include <memory>
#include <stop_token>

#include <postrider/transport.hpp>

namespace postrider {

namespace detail {
class Handoff;
}

/// Joins a relay to a consumer in the same process. It stores nothing: a message is delivered once
/// the consumer has handled it, and stays in the outbox while nobody receives. Thread-safe. Link
/// `postrider::in_process`.
class InProcess final : public Receiver {
 public:
  InProcess();

  /// It may outlive the channel.
  [[nodiscard]] Endpoint endpoint() const;

  /// Calls the subscription on this thread. Throws UsageError if another `run` is under way.
  void run(const Subscription& subscription, std::stop_token stop) override;

 private:
  std::shared_ptr<detail::Handoff> handoff_;
};

}  // namespace postrider
