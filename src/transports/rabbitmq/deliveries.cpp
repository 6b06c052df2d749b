#include "transports/rabbitmq/deliveries.hpp"

#include <utility>

namespace postrider::rabbitmq {

void Deliveries::add(std::uint64_t tag, Message message) {
  const std::scoped_lock lock(mutex_);
  waiting_.messages.push_back(std::move(message));
  waiting_.last_tag = tag;
  added_.notify_one();
}

std::optional<std::uint64_t> Deliveries::take_handled() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(handled_, std::nullopt);
}

void Deliveries::abandon() {
  const std::scoped_lock lock(mutex_);
  waiting_ = {.channel = waiting_.channel + 1};
  handled_.reset();
}

std::optional<Deliveries::Batch> Deliveries::take(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  added_.wait(lock, stop, [this] { return !waiting_.messages.empty(); });
  if (stop.stop_requested()) return std::nullopt;
  return std::exchange(waiting_, {.channel = waiting_.channel});
}

bool Deliveries::is_abandoned(const Batch& batch) const {
  const std::scoped_lock lock(mutex_);
  return batch.channel != waiting_.channel;
}

void Deliveries::mark_handled(const Batch& batch) {
  const std::scoped_lock lock(mutex_);
  if (batch.channel == waiting_.channel) handled_ = batch.last_tag;
}

}  // namespace postrider::rabbitmq
