#include <deque>
#include <limits>
#include <utility>

#include <postrider/errors.hpp>
#include <postrider/rabbitmq.hpp>

#include "net/receiving.hpp"
#include "transports/rabbitmq/connection.hpp"
#include "transports/rabbitmq/topology.hpp"

namespace postrider::rabbitmq {
namespace {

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
  if (subscription.wants_other_types) return {"#"};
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

/// A queue that somebody else has declared may deal its messages out to all its consumers.
void require_alone(Connection& connection, const ReceiveSettings& settings,
                   const Subscription& subscription, const std::string& queue) {
  if (!subscription.wants_queue_alone || !settings.single_active ||
      count_consumers(connection, queue) == 0) {
    return;
  }
  connection.close();
  throw Broken("the queue \"" + queue +
               "\" has another consumer, which would get a share of the messages. Stop that one, "
               "or name another queue");
}

void set_up_queue(Connection& connection, const ReceiveSettings& settings,
                  const Subscription& subscription, const std::string& queue) {
  // Nobody has asked for all that our own exchange carries to flow into such a queue.
  if (subscription.wants_other_types && settings.queue && !settings.names_exchange &&
      !settings.bindings) {
    if (has_queue(connection, queue))
      return require_alone(connection, settings, subscription, queue);
    connection.open_channel();
  }
  declare_exchange_if_absent(connection, settings.exchange);
  declare_queue_if_absent(connection, queue, queue_arguments(settings));
  // Before binding, which would send our messages to that consumer.
  require_alone(connection, settings, subscription, queue);
  for (const std::string& binding : bindings_of(settings, subscription)) {
    bind_queue(connection, queue, settings.exchange, binding);
  }
}

void subscribe(Connection& connection, const ReceiveSettings& settings,
               const Subscription& subscription, const std::string& queue) {
  set_up_queue(connection, settings, subscription, queue);
  const amqp_basic_qos_t prefetch{0, settings.prefetch, 0};
  connection.call(AMQP_BASIC_QOS_METHOD, &prefetch, AMQP_BASIC_QOS_OK_METHOD);
  amqp_basic_consume_t consume{};
  consume.queue = bytes(queue);
  connection.call(AMQP_BASIC_CONSUME_METHOD, &consume, AMQP_BASIC_CONSUME_OK_METHOD);
}

void receive(Connection& connection, net::Receiving& receiving) {
  std::deque<std::uint64_t> tags;
  const auto acknowledge = [&] {
    const std::size_t handled = receiving.take_handled();
    if (handled == 0) return;
    const amqp_basic_ack_t all_up_to{tags.at(handled - 1), 1};
    connection.output().method(AMQP_BASIC_ACK_METHOD, &all_up_to);
    tags.erase(tags.begin(), tags.begin() + static_cast<std::ptrdiff_t>(handled));
  };
  while (!receiving.waiter().stopped()) {
    bool is_full = receiving.is_full();
    for (std::optional<Incoming> incoming; !is_full && (incoming = connection.next());
         is_full = receiving.is_full()) {
      if (incoming->id == AMQP_BASIC_CANCEL_METHOD) throw Broken("the queue is gone");
      if (incoming->id == AMQP_BASIC_DELIVER_METHOD) {
        tags.push_back(incoming->delivery_tag);
        const std::string& key = incoming->routing_key;
        receiving.add({.message = std::move(incoming->message),
                       .topic = key.empty() ? incoming->exchange : key,
                       .scope = incoming->scope()});
      }
    }
    acknowledge();
    connection.flush();
    is_full ? connection.wait_without_reading() : connection.wait();
  }
  acknowledge();
  connection.close();
}

net::Receiving::Feed feed_for(const ReceiveSettings& settings, const Subscription& subscription) {
  const std::string queue = queue_of(settings, subscription);
  for (const std::string& binding : bindings_of(settings, subscription)) {
    require_short("a type", binding);
  }
  return {describe(settings.broker), queue,
          [settings, &subscription, queue](net::Receiving& receiving) {
            Connection connection(settings.broker, receiving.waiter());
            subscribe(connection, settings, subscription, queue);
            receiving.subscribed();
            receive(connection, receiving);
          },
          "the queue " + queue + " in " + settings.broker.virtual_host};
}

std::string probe_login(const Broker& broker, const net::Waiter& waiter) {
  Connection(broker, waiter).close();
  return "the login works";
}

}  // namespace

std::unique_ptr<Receiver> receiver(const std::string& url) {
  const ReceiveSettings settings = ReceiveSettings::parse(url);
  return net::make_receiver({describe(settings.broker), settings.address,
                             std::bind_front(feed_for, settings),
                             std::bind_front(probe_login, settings.broker)});
}

}  // namespace postrider::rabbitmq
