#include <limits>
#include <utility>

#include <postrider/errors.hpp>
#include <postrider/rabbitmq.hpp>

#include "core/backoff.hpp"
#include "core/log.hpp"
#include "transports/rabbitmq/connection.hpp"
#include "transports/rabbitmq/deliveries.hpp"
#include "transports/rabbitmq/topology.hpp"

namespace postrider::rabbitmq {
namespace {

constexpr detail::Backoff backoff{std::chrono::milliseconds(100), std::chrono::seconds(5)};

std::string queue_of(const ReceiveSettings& settings, const Subscription& subscription) {
  std::string queue = settings.queue.value_or(subscription.consumer);
  if (queue.empty()) throw ConfigError("name the consumer, or give the URL a queue");
  require_short("the queue's name", queue);
  return queue;
}

std::vector<std::string> bindings_of(const ReceiveSettings& settings,
                                     const Subscription& subscription) {
  if (settings.exchange.empty()) return {};  // the default exchange routes by the queue's name
  if (settings.bindings) return *settings.bindings;
  for (const std::string& type : subscription.types) require_short("a type", type);
  return subscription.types;
}

Table queue_arguments(const ReceiveSettings& settings) {
  Table arguments;
  arguments.add_text("x-queue-type", settings.queue_type);
  if (settings.single_active) arguments.add_flag("x-single-active-consumer");
  if (settings.queue_type == "quorum") {
    // RabbitMQ 4 would drop a message after 20 deliveries, as to a consumer that keeps restarting.
    // With no limit at all, RabbitMQ 3 would put a returned message at the back of the queue.
    arguments.add_number("x-delivery-limit", std::numeric_limits<std::int32_t>::max());
  }
  return arguments;
}

/// One run of a receiver. A thread of its own keeps the connection, and so the heartbeats, going
/// while the caller's thread is in the handler.
class Consumption {
 public:
  Consumption(const ReceiveSettings& settings, const Subscription& subscription)
      : settings_(settings),
        subscription_(subscription),
        queue_(queue_of(settings, subscription)),
        bindings_(bindings_of(settings, subscription)),
        thread_(start_io_thread(waiter_, [this] { stay_connected(); })) {}

  void hand_over(const std::stop_token& stop) {
    while (const std::optional<Deliveries::Batch> batch = deliveries_.take(stop)) {
      // Trying again in place keeps the order, and counts against no delivery limit.
      for (int failures = 1; !handle(*batch, stop); ++failures) {
        if (!detail::sleep_for(backoff.after(failures), stop)) return;
        if (deliveries_.is_abandoned(*batch)) break;
      }
    }
  }

 private:
  bool handle(const Deliveries::Batch& batch, const std::stop_token& stop) {
    std::string error = "not a std::exception";
    try {
      subscription_.handle(batch.messages);
      deliveries_.mark_handled(batch);
      waiter_.wake();
      return true;
    } catch (const std::exception& thrown) {
      error = thrown.what();
    } catch (...) {  // NOLINT(bugprone-empty-catch): logged below
    }
    if (!stop.stop_requested()) warn("messages were not handled, and will come again", error);
    return false;
  }

  void stay_connected() {
    int failures = 0;
    do {
      try {
        Connection connection(settings_.broker, waiter_);
        subscribe(connection);
        detail::log({LogLevel::info, "receiving from RabbitMQ", {{"queue", queue_}}});
        failures = 0;
        receive(connection);
      } catch (const std::exception& failure) {
        deliveries_.abandon();
        if (waiter_.stopped()) return;
        warn("cannot receive, and will reconnect", describe(settings_.broker, failure.what()));
      }
    } while (detail::sleep_for(backoff.after(++failures), waiter_.stop_token()));
  }

  void subscribe(Connection& connection) const {
    declare_exchange_if_absent(connection, settings_.exchange);
    declare_queue_if_absent(connection, queue_, queue_arguments(settings_));
    for (const std::string& binding : bindings_) {
      bind_queue(connection, queue_, settings_.exchange, binding);
    }
    const amqp_basic_qos_t prefetch{0, settings_.prefetch, 0};
    connection.call(AMQP_BASIC_QOS_METHOD, &prefetch, AMQP_BASIC_QOS_OK_METHOD);
    amqp_basic_consume_t consume{};
    consume.queue = bytes(queue_);
    connection.call(AMQP_BASIC_CONSUME_METHOD, &consume, AMQP_BASIC_CONSUME_OK_METHOD);
  }

  void receive(Connection& connection) {
    while (!waiter_.stopped()) {
      while (std::optional<Incoming> incoming = connection.next()) {
        if (incoming->id == AMQP_BASIC_CANCEL_METHOD) throw Broken("the queue is gone");
        if (incoming->id == AMQP_BASIC_DELIVER_METHOD) {
          deliveries_.add(incoming->delivery_tag, std::move(incoming->message));
        }
      }
      acknowledge(connection);
      connection.flush();
      connection.wait();
    }
    acknowledge(connection);
    connection.close();
  }

  void acknowledge(Connection& connection) {
    if (const std::optional<std::uint64_t> tag = deliveries_.take_handled()) {
      const amqp_basic_ack_t all_up_to{*tag, 1};
      connection.output().method(AMQP_BASIC_ACK_METHOD, &all_up_to);
    }
  }

  void warn(std::string_view event, const std::string& error) const {
    detail::log({LogLevel::warning, event, {{"queue", queue_}, {"error", error}}});
  }

  const ReceiveSettings& settings_;
  const Subscription& subscription_;
  const std::string queue_;
  const std::vector<std::string> bindings_;
  Waiter waiter_;
  Deliveries deliveries_;
  std::jthread thread_;
};

class QueueReceiver final : public Receiver {
 public:
  explicit QueueReceiver(ReceiveSettings settings) : settings_(std::move(settings)) {}

  void run(const Subscription& subscription, std::stop_token stop) override {
    Consumption(settings_, subscription).hand_over(stop);
  }

 private:
  ReceiveSettings settings_;
};

}  // namespace

std::unique_ptr<Receiver> receiver(const std::string& url) {
  return std::make_unique<QueueReceiver>(ReceiveSettings::parse(url));
}

}  // namespace postrider::rabbitmq
