#include "transports/kafka_place.hpp"

#include <gmock/gmock.h>

#include <postrider/errors.hpp>

#include "support/environment.hpp"
#include "support/eventually.hpp"
#include "transports/kafka/client.hpp"

namespace postrider::test {

std::string kafka_url() { return required_setting("POSTRIDER_TEST_KAFKA"); }

std::string new_topic(int partitions, const std::map<std::string, std::string>& config) {
  const std::string prefix = "test-" + new_uuid() + '.';
  const auto settings = kafka::Settings::parse(kafka_url(), RD_KAFKA_PRODUCER, "");
  const net::Waiter waiter;
  const kafka::Client client(settings, waiter);
  rd_kafka_NewTopic_t* topic =
      rd_kafka_NewTopic_new((prefix + message_type).c_str(), partitions, 1, nullptr, 0);
  for (const auto& [name, value] : config) {
    rd_kafka_NewTopic_set_config(topic, name.c_str(), value.c_str());
  }
  rd_kafka_CreateTopics(client.get(), &topic, 1, nullptr, client.queue());
  rd_kafka_NewTopic_destroy(topic);
  const kafka::Event result(rd_kafka_queue_poll(client.queue(), 60'000));
  EXPECT_EQ(rd_kafka_event_type(result.get()), RD_KAFKA_EVENT_CREATETOPICS_RESULT);
  // A consumer that asks too early would look again only seconds later.
  const Endpoint probed = endpoint(kafka_url() + "?topic=" + prefix + message_type);
  EXPECT_TRUE(eventually(
      [&] { return testing::Value(probed.probe, testing::Not(testing::Throws<Error>())); }));
  return "topic=" + prefix + "{type}";
}

BrokerPlace kafka_place(KafkaWay way) {
  const std::string topic =
      way == KafkaWay::small_topic ? new_topic(1, {{"max.message.bytes", "20000"}}) : new_topic();
  const std::string url = way == KafkaWay::secure
                              ? required_setting("POSTRIDER_TEST_KAFKA_TLS") + '&' + topic
                              : kafka_url() + '?' + topic;
  // The smaller shares its batch with others, and the larger has one of its own.
  BrokerPlace place{url, url, nullptr, way == KafkaWay::small_topic ? 30'000U : 5'000'000U};
  if (way == KafkaWay::proxied) {
    place.proxy =
        std::make_unique<TcpProxy>(std::stoi(required_setting("POSTRIDER_TEST_KAFKA_PROXIED_PORT")),
                                   std::stoi(required_setting("POSTRIDER_TEST_KAFKA_PROXY_PORT")));
    place.send_url = with_port(url, place.proxy->port());
  }
  return place;
}

}  // namespace postrider::test
