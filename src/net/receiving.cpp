#include "net/receiving.hpp"

#include <utility>

#include "base/backoff.hpp"
#include "base/log.hpp"
#include "net/probe.hpp"

namespace postrider::net {
namespace {

constexpr detail::Backoff backoff{std::chrono::milliseconds(100), std::chrono::seconds(5)};

class FedReceiver final : public Receiver {
 public:
  explicit FedReceiver(Feeding feeding) : feeding_(std::move(feeding)) {}

  void run(const Subscription& subscription, std::stop_token stop) override {
    Receiving::run(feeding_.feed_for(subscription), subscription, stop);
  }

  [[nodiscard]] std::string address() const override { return feeding_.address; }

  [[nodiscard]] std::string queue_of(const Subscription& subscription) const override {
    const Receiving::Feed feed = feeding_.feed_for(subscription);
    return (feed.full_name.empty() ? feed.queue : feed.full_name) + " of " + feed.broker;
  }

  [[nodiscard]] std::string probe() const override {
    return run_probe(feeding_.broker, feeding_.probe);
  }

 private:
  Feeding feeding_;
};

}  // namespace

void Receiving::run(const Feed& feed, const Subscription& subscription,
                    const std::stop_token& stop) {
  Receiving receiving(feed, subscription);
  const std::jthread feeding =
      start_io_thread(receiving.unhandled_->waiter(), [&] { receiving.stay_connected(); });
  while (const std::optional<Received> batch = receiving.take(stop)) {
    // Trying again in place keeps the order, and counts against no delivery limit.
    for (int failures = 1; !receiving.handle(*batch, stop); ++failures) {
      if (!detail::sleep_for(backoff.after(failures), stop)) return;
      if (!receiving.unhandled_->has(batch->first)) break;
    }
  }
}

void Receiving::stay_connected() {
  do {
    try {
      feed_.receive(*this);
    } catch (const std::exception& failure) {
      abandon();
      if (waiter().stopped()) return;
      warn("cannot receive, and will reconnect", failure.what());
      report_trouble(failure.what());
    }
  } while (detail::sleep_for(backoff.after(++failures_), waiter().stop_token()));
}

void Receiving::subscribed() {
  detail::log({LogLevel::info, "receiving", {{"broker", feed_.broker}, {"queue", feed_.queue}}});
  failures_ = 0;
  report_trouble({});
}

void Receiving::report_trouble(const std::string& error) const {
  if (!subscription_.on_trouble) return;
  subscription_.on_trouble(error.empty() ? "" : feed_.broker + ": " + error);
}

void Receiving::add(Arrival arrival) {
  const Unhandled::Number number =
      unhandled_->add(subscription_.take ? arrival.message.payload.size() : 0);
  if (subscription_.take) {
    arrival.acknowledge = [unhandled = unhandled_, number] { unhandled->handle(number, 1); };
    return subscription_.take(std::move(arrival));
  }
  const std::scoped_lock lock(mutex_);
  if (waiting_.messages.empty()) waiting_.first = number;
  waiting_.messages.push_back(std::move(arrival.message));
  added_.notify_one();
}

void Receiving::abandon() {
  const std::scoped_lock lock(mutex_);
  waiting_ = {};
  unhandled_->abandon();
}

std::optional<Receiving::Received> Receiving::take(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  added_.wait(lock, stop, [this] { return !waiting_.messages.empty(); });
  if (stop.stop_requested()) return std::nullopt;
  return std::exchange(waiting_, {});
}

bool Receiving::handle(const Received& batch, const std::stop_token& stop) {
  std::string error = "not a std::exception";
  try {
    subscription_.handle(batch.messages);
    unhandled_->handle(batch.first, batch.messages.size());
    return true;
  } catch (const std::exception& thrown) {
    error = thrown.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): logged below
  }
  if (!stop.stop_requested()) warn("messages were not handled, and will come again", error);
  return false;
}

void Receiving::warn_sparingly(std::string_view event, const std::string& error) {
  if (Clock::now() < quiet_until_) return;
  quiet_until_ = Clock::now() + std::chrono::seconds(5);
  warn(event, error);
}

void Receiving::warn(std::string_view event, const std::string& error) const {
  detail::log({LogLevel::warning,
               event,
               {{"broker", feed_.broker}, {"queue", feed_.queue}, {"error", error}}});
}

std::unique_ptr<Receiver> make_receiver(Feeding feeding) {
  return std::make_unique<FedReceiver>(std::move(feeding));
}

}  // namespace postrider::net
