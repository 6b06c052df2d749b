// The ceiling for a relay: the same messages, window and bursts on one connection, from one thread,
// with no database and no bookkeeping beyond the confirms.

#include <fmt/format.h>

#include <cstdio>
#include <deque>
#include <set>
#include <span>
#include <string>

#include "transports/rabbitmq/connection.hpp"
#include "transports/rabbitmq/pipeline.hpp"
#include "transports/rabbitmq/properties.hpp"
#include "transports/rabbitmq/topology.hpp"

namespace postrider::rabbitmq {
namespace {

constexpr const char* type = "OrderPlaced";

std::deque<Properties> properties_by_key(std::size_t keys) {
  Message message{.id = new_uuid(),
                  .type = type,
                  .content_type = "application/json",
                  .occurred_at = std::chrono::floor<Time::duration>(Time::clock::now())};
  std::deque<Properties> properties;
  while (properties.size() < keys) {
    message.key = fmt::format("order-{}", properties.size());
    properties.emplace_back(message);
  }
  return properties;
}

void read_confirms(Connection& connection, std::set<std::uint64_t>& unconfirmed) {
  while (const std::optional<Incoming> incoming = connection.next()) {
    if (incoming->id != AMQP_BASIC_ACK_METHOD) {
      throw Broken(fmt::format("the broker answered {}", amqp_method_name(incoming->id)));
    }
    const auto& ack = incoming->as<amqp_basic_ack_t>();
    unconfirmed.erase(unconfirmed.lower_bound(ack.multiple != 0 ? 0 : ack.delivery_tag),
                      unconfirmed.upper_bound(ack.delivery_tag));
  }
}

void publish(const SendSettings& settings, std::uint64_t count, std::size_t keys,
             std::string_view payload) {
  const std::deque<Properties> by_key = properties_by_key(keys);
  const Waiter waiter;
  Connection connection(settings.broker, waiter);
  select_confirms(connection);

  std::set<std::uint64_t> unconfirmed;
  std::uint64_t sent = 0;
  const auto may_send = [&] { return sent < count && unconfirmed.size() < Pipeline::capacity; };
  while (sent < count || !unconfirmed.empty()) {
    const bool drained = connection.flush();
    while (drained && may_send() && !connection.output().has_burst()) {
      const std::string id = new_uuid();
      amqp_basic_properties_t properties = by_key.at(sent % keys).get();
      properties.message_id = bytes(id);
      connection.output().publish(settings.fixed_exchange.value(), type, properties, payload);
      unconfirmed.insert(unconfirmed.end(), ++sent);
    }
    if (!connection.flush() || !may_send()) connection.wait();
    read_confirms(connection, unconfirmed);
  }
  connection.close();
}

}  // namespace
}  // namespace postrider::rabbitmq

int main(int count, char** values) {
  const std::span arguments(values, static_cast<std::size_t>(count));
  if (arguments.size() != 5) {
    std::fputs("usage: bare_publisher AMQP_URL MESSAGES KEYS PAYLOAD\n", stderr);
    return 2;
  }
  try {
    postrider::rabbitmq::publish(postrider::rabbitmq::SendSettings::parse(arguments[1]),
                                 std::stoull(arguments[2]), std::max(std::stoul(arguments[3]), 1UL),
                                 arguments[4]);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "bare_publisher: %s\n", failure.what());
    return 1;
  }
}
