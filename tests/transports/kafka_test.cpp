#include <librdkafka/rdkafka.h>

#include <atomic>
#include <future>
#include <map>
#include <set>

#include <postrider/errors.hpp>

#include "support/environment.hpp"
#include "support/eventually.hpp"
#include "transports/kafka/client.hpp"
#include "transports/kafka_place.hpp"
#include "transports/outcomes.hpp"
#include "transports/own_headers.hpp"

namespace postrider::test {
namespace {

struct KafkaFixture : BrokerFixture {
  explicit KafkaFixture(KafkaWay way) : BrokerFixture(kafka_place(way)) {}
};

}  // namespace

INSTANTIATE_TEST_SUITE_P(Kafka, Sending, fixture<KafkaFixture>(KafkaWay::direct));
INSTANTIATE_TEST_SUITE_P(Kafka, Outage, fixture<KafkaFixture>(KafkaWay::proxied));
INSTANTIATE_TEST_SUITE_P(Kafka, Silence, fixture<KafkaFixture>(KafkaWay::proxied));
INSTANTIATE_TEST_SUITE_P(Kafka, Refusal, fixture<KafkaFixture>(KafkaWay::direct));
INSTANTIATE_TEST_SUITE_P(Kafka, Oversize, fixture<KafkaFixture>(KafkaWay::direct));
INSTANTIATE_TEST_SUITE_P(KafkaSmallTopic, Oversize, fixture<KafkaFixture>(KafkaWay::small_topic));
INSTANTIATE_TEST_SUITE_P(Kafka, Receiving, fixture<KafkaFixture>(KafkaWay::secure));

TEST(Kafka, NoOwnHeaderVanishes) {
  const std::string url = kafka_url() + '?' + new_topic();
  expect_all_headers_back(url, url);
}

TEST(Kafka, OffsetsAreCommittedOnlyForWhatWasHandled) {
  const std::string url = kafka_url() + '?' + new_topic();
  expect_resumption(url, url);
}

TEST(Kafka, ARebalanceSharesThePartitionsAndLosesNothing) {
  for (const char* strategy : {"range", "cooperative-sticky"}) {
    const std::string url = kafka_url() + '?' + new_topic(4);
    const std::string member =
        url + "&heartbeat.interval.ms=100&session.timeout.ms=3000&partition.assignment.strategy=" +
        strategy;
    const std::string group = "test-" + new_uuid();
    Sender sender(endpoint(url));
    std::set<std::string> sent;
    const auto send_some = [&] {
      std::vector<Message> messages = make_messages(20);
      for (Message& message : messages) message.key = *sent.insert(message.id).first;
      EXPECT_THAT(sender.send(messages), testing::Each(is(Outcome::Kind::delivered)));
    };
    Collector first(receiver(member), group);
    ASSERT_TRUE(eventually([&] { return send_some(), !first.messages().empty(); }));
    const Collector second(receiver(member), group);
    ASSERT_TRUE(eventually([&] { return send_some(), !second.messages().empty(); }));
    first.stop();
    send_some();

    EXPECT_TRUE(eventually([&] {
      std::set<std::string> arrived;
      for (const Message& message : first.messages()) arrived.insert(message.id);
      for (const Message& message : second.messages()) arrived.insert(message.id);
      return arrived == sent;
    })) << strategy;
  }
}

TEST(Kafka, AReceiverStopsWhileItsBrokerIsSilent) {
  const BrokerPlace place = kafka_place(KafkaWay::proxied);
  Collector collector(receiver(place.send_url), "test-" + new_uuid());
  ASSERT_TRUE(Sender(endpoint(place.receive_url)).deliver(make_message()));
  ASSERT_TRUE(eventually([&] { return !collector.messages().empty(); }));
  place.proxy->set_mode(TcpProxy::Mode::silent);
  const std::future<void> stopping = std::async(std::launch::async, [&] { collector.stop(); });
  // Far longer than it needs, and shorter than the library's own timeout.
  EXPECT_EQ(stopping.wait_for(std::chrono::seconds(30)), std::future_status::ready);
}

TEST(Kafka, AMissingTopicIsAnOutageIfItIsTheOnlyOne) {
  const Endpoint absent =
      endpoint(kafka_url() + "?topic=absent&topic.metadata.propagation.max.ms=1");
  EXPECT_THAT(Sender(absent).send(make_message()), is(Outcome::Kind::unavailable, "no topic"));
  EXPECT_THAT(absent.probe, testing::ThrowsMessage<Error>(testing::HasSubstr("no topic")));
}

TEST(Kafka, ATypeThatCannotNameATopicIsRejected) {
  Message message = make_message();
  message.type = "Shop:OrderPlaced";
  EXPECT_THAT(Sender(endpoint(kafka_url() + "?topic={type}")).send(message),
              is(Outcome::Kind::rejected, "letters"));
}

TEST(Kafka, ACompactedTopicRejectsOnlyTheMessageWithoutAKey) {
  Sender sender(endpoint(kafka_url() + '?' + new_topic(1, {{"cleanup.policy", "compact"}})));
  std::vector<Message> messages = make_messages(3);
  messages[0].key = messages[2].key = "key";
  EXPECT_THAT(sender.send(messages),
              testing::ElementsAre(is(Outcome::Kind::delivered), is(Outcome::Kind::rejected),
                                   is(Outcome::Kind::delivered)));
}

TEST(Kafka, TheSearchForABadRecordDoesNotWaitForAnotherTopic) {
  Sender sender(endpoint(kafka_url() + '?' + new_topic(1, {{"cleanup.policy", "compact"}}) +
                         "&topic.metadata.propagation.max.ms=600000&message.timeout.ms=600000"));
  Message lingering = make_message();
  lingering.type = "Missing";
  sender.start({lingering});
  std::vector<Message> messages = make_messages(3);
  messages[0].key = messages[2].key = "key";
  EXPECT_THAT(sender.send(messages),
              testing::ElementsAre(is(Outcome::Kind::delivered), is(Outcome::Kind::rejected),
                                   is(Outcome::Kind::delivered)));
  EXPECT_EQ(sender.outcomes().size(), messages.size());
}

TEST(Kafka, ATopicWhoseKeysCannotBeReadHoldsUpNoOther) {
  const auto name_of = [](const std::string& setting) {
    return setting.substr(setting.find('=') + 1, setting.find('{') - setting.find('=') - 1) +
           message_type;
  };
  std::vector<Message> messages = make_messages(2);
  for (Message& message : messages) message.type = name_of(new_topic());
  std::atomic<bool> was_asked = false;
  const BrokerPlace place = kafka_place(KafkaWay::proxied);
  Sender sender(endpoint(place.send_url.substr(0, place.send_url.find('?')) + "?topic={type}",
                         {.envelope = Envelope::debezium}));
  ASSERT_TRUE(sender.deliver(messages[0]));
  place.proxy->set_filter([&](std::string_view request) {
    constexpr std::string_view list_offsets("\0\2", 2);  // behind the request's size
    if (request.size() < 6 || request.substr(4, 2) != list_offsets) return TcpProxy::Verdict::pass;
    was_asked = true;
    return TcpProxy::Verdict::cut_before;
  });
  sender.start({messages[1]});
  ASSERT_TRUE(eventually([&] { return was_asked.load(); }));
  EXPECT_THAT(sender.send(messages[0]), is(Outcome::Kind::delivered));
  place.proxy->set_filter({});
  EXPECT_TRUE(sender.deliver(messages[1]));
}

TEST(Kafka, AWrongLoginOrCertificateIsAnOutageThatSaysSo) {
  const std::string good = required_setting("POSTRIDER_TEST_KAFKA_TLS");
  const auto outcome_with = [&](const std::string& from, const std::string& to) {
    const std::string url = std::string(good).replace(good.find(from), from.size(), to);
    const Outcome outcome = Sender(endpoint(url + "&topic=any")).send(make_message());
    EXPECT_EQ(outcome.kind, Outcome::Kind::unavailable);
    return outcome.reason;
  };
  EXPECT_THAT(outcome_with("secret", "hunter2"),
              testing::AllOf(testing::HasSubstr("uthentication"),
                             testing::Not(testing::HasSubstr("hunter2"))));
  EXPECT_THAT(outcome_with("localhost", "127.0.0.1"), testing::HasSubstr("certificate"));
  EXPECT_THAT(outcome_with(good.substr(good.find("&cacert")), ""),
              testing::HasSubstr("certificate"));
}

TEST(Kafka, ScramWorksOrNamesTheVersionThatItNeeds) {
  const std::string url =
      required_setting("POSTRIDER_TEST_KAFKA_TLS") + "&sasl.mechanism=SCRAM-SHA-256&" + new_topic();
  EXPECT_THAT(Sender(endpoint(url)).send(make_message()),
              rd_kafka_version() >= 0x02060100
                  ? is(Outcome::Kind::delivered)
                  : is(Outcome::Kind::unavailable, "librdkafka 2.6.1"));
}

TEST(Kafka, TheConsumerGroupProtocolWorksOrNamesTheVersionThatItNeeds) {
  const std::string url = kafka_url() + '?' + new_topic();
  const std::string member = url + "&group.protocol=consumer";
  constexpr int first_with_the_setting = 0x02040000;
  rd_kafka_version() >= first_with_the_setting
      ? expect_resumption(url, member)
      : expect_config_error(member, "librdkafka 2.12", true);
}

TEST(Kafka, AReceiverGetsTheKeyAsItWasBeforeItsConverter) {
  const std::string url = kafka_url() + '?' + new_topic();
  Message message = make_message();
  message.key = R"("7")";
  ASSERT_TRUE(Sender(endpoint(url + "&key_converter=json")).deliver(message));
  const Collector collector(receiver(url), "test-" + new_uuid());
  ASSERT_TRUE(eventually([&] { return !collector.messages().empty(); }));
  EXPECT_EQ(collector.messages().front(), message);
}

TEST(Kafka, DebeziumsUsualTopicNeverSpreadsAKeyOverTheTopicsOfItsTypes) {
  Message message = make_message();
  message.key = "order-7";
  EXPECT_THAT(
      Sender(endpoint(kafka_url(), {.envelope = Envelope::debezium})).send(message),
      testing::AllOf(is(Outcome::Kind::failed, "?topic=NAME"),
                     is(Outcome::Kind::failed, "?topic=outbox.event.{header.aggregatetype}")));
}

TEST(Kafka, ALargeRecordIsNotBlamedForAnOutage) {
  const BrokerPlace place = kafka_place(KafkaWay::proxied);
  const Message large = make_message(std::string(2'000'000, '7'));
  for (const Envelope envelope : {Envelope::plain, Envelope::debezium}) {
    Sender sender(endpoint(place.send_url, {.envelope = envelope}));
    ASSERT_TRUE(sender.deliver(large));
    place.proxy->set_mode(TcpProxy::Mode::refuse);
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_THAT(sender.send(large),
                  testing::AnyOf(is(Outcome::Kind::unavailable), is(Outcome::Kind::unanswered)));
    }
    place.proxy->set_mode(TcpProxy::Mode::forward);
  }
}

TEST(KafkaUrl, ADestinationWithoutATopicIsRefusedWithBothChoices) {
  for (const char* url :
       {"kafka://u:hunter2@localhost", "KAFKA://a,b/?linger.ms=1", "kafka://a?topic="}) {
    expect_config_error(url, "?topic=NAME");
    expect_config_error(url, "?topic={type}");
  }
  EXPECT_THROW(endpoint("kafka://a", {.envelope = Envelope::cloudevents}), ConfigError);
}

TEST(KafkaUrl, SettingsReachTheLibrary) {
  const auto settings = kafka::Settings::parse("kafka://a,b:1?compression.type=lz4&linger.ms=7",
                                               RD_KAFKA_PRODUCER, "");
  const auto setting = [&](const char* name) {
    std::array<char, 64> value{};
    std::size_t size = value.size();
    rd_kafka_conf_get(settings.configuration().get(), name, value.data(), &size);
    return std::string(value.data());
  };
  EXPECT_EQ(setting("metadata.broker.list"), "a:9092,b:1");
  EXPECT_EQ(setting("compression.codec"), "lz4");
  EXPECT_EQ(setting("queue.buffering.max.ms"), "7");
  EXPECT_EQ(setting("enable.idempotence"), "true");
}

TEST(KafkaUrl, ALaneIsOfferedNoMoreRoomThanTheLibrarysQueueHas) {
  const auto room_with = [](const std::string& setting) {
    const auto transport = endpoint(kafka_url() + "?topic={type}" + setting).open({});
    return std::pair(transport->capacity(), transport->spare_capacity());
  };
  EXPECT_THAT(room_with(""), testing::Pair(20'000, 20'000));
  EXPECT_THAT(room_with("&queue.buffering.max.messages=25000"), testing::Pair(20'000, 5000));
  EXPECT_THAT(room_with("&queue.buffering.max.messages=100"), testing::Pair(100, 0));
}

TEST(KafkaUrl, WhatIsWrongOrCouldLoseMessagesIsRefused) {
  expect_config_error("kafka://localhost?acks=1", "can lose messages");
  expect_config_error("kafka://localhost?request.required.acks=0", "can lose messages");
  expect_config_error("kafka://localhost?transactional.id=hunter2", "transactional.id");
  expect_config_error("kafka://localhost?enable.auto.offset.store=true", "once its message", true);
  expect_config_error("kafka://localhost?lingr.ms=1", "lingr.ms");
  expect_config_error("kafka://localhost?linger.ms=hunter2", "linger.ms");
  expect_config_error("kafka://localhost?sasl.password=my&hunter2", "%26");
  expect_config_error("kafka://localhost?key_converter=avro", "key_converter");
  expect_config_error("kafka://localhost?key_converter=json&key_schema=string", "key_schema");
  expect_config_error("kafka://localhost/orders", "?topic=");
  expect_config_error("kafka://localhost?topic=a%20b", "letters");
  expect_config_error("kafka://localhost?topic={key}", "{type}", true);
  expect_config_error("kafka://u:hunter2@localhost?cacert=ca.pem", "tls=true");
}

}  // namespace postrider::test
