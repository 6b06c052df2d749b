#include <atomic>
#include <future>

#include <postrider/errors.hpp>
#include <postrider/rabbitmq.hpp>

#include "support/eventually.hpp"
#include "support/tcp_proxy.hpp"
#include "transports/outcomes.hpp"
#include "transports/rabbitmq_broker.hpp"

namespace postrider::test {
namespace {

using enum Outcome::Kind;
using rabbitmq::bytes;
using testing::Each;
using testing::ElementsAre;

Message of_type(const std::string& type) {
  Message message = make_message();
  message.type = type;
  return message;
}

bool collects(const Collector& collector, std::size_t count) {
  return eventually([&] { return collector.messages().size() >= count; });
}

class RabbitMqReceiving : public testing::Test {
 protected:
  std::vector<Message> publish(std::size_t count) {
    std::vector<Message> messages = make_messages(count);
    EXPECT_THAT(sender.send(messages), Each(is(delivered)));
    return messages;
  }

  [[nodiscard]] bool is_left_with(std::uint32_t messages) const {
    return eventually([&] {
      const auto counts = share.counts();
      return counts && counts->consumers == 0 && counts->messages == messages;
    });
  }

  BrokerShare share;
  Sender sender{rabbitmq::endpoint(share.url())};
};

TEST_F(RabbitMqReceiving, MessagesComeInOrderAndAreAcknowledgedByTheTimeItStops) {
  const auto first = share.collect(share.url("&prefetch=7"));
  const std::vector<Message> messages = publish(200);
  ASSERT_TRUE(collects(*first, 200));
  first->stop();
  EXPECT_EQ(first->messages(), messages);

  const auto second = share.collect(share.url());
  const std::vector<Message> later = publish(1);
  ASSERT_TRUE(collects(*second, 1));
  EXPECT_EQ(second->messages(), later);
}

TEST_F(RabbitMqReceiving, WhatWasNeverHandledOutlastsManyRestartsInOrder) {
  share.collect(share.url())->stop();
  const std::vector<Message> messages = publish(5);
  for (int restart = 0; restart < 25; ++restart) {  // past RabbitMQ 4's default delivery limit
    std::stop_source stop;
    const auto give_up = [&](std::span<const Message>) {
      stop.request_stop();
      throw std::runtime_error("stopping");
    };
    rabbitmq::receiver(share.url("&prefetch=2"))->run({share.name, {}, give_up}, stop.get_token());
  }
  ASSERT_TRUE(is_left_with(5));
  const auto collector = share.collect(share.url());
  ASSERT_TRUE(collects(*collector, 5));
  EXPECT_EQ(collector->messages(), messages);
}

TEST_F(RabbitMqReceiving, HeartbeatsGoOnDuringALongHandler) {
  TcpProxy proxy(broker_port());
  const auto beats = std::make_shared<std::atomic<int>>(0);
  proxy.set_filter([beats](std::string_view sent) {
    if (sent.front() == AMQP_FRAME_HEARTBEAT) ++*beats;
    return TcpProxy::Verdict::pass;
  });
  const auto collector = share.collect(share.url_through(proxy.port(), "&heartbeat=4"));
  collector->before_each([beats](const Message&) {
    const int before = *beats;
    EXPECT_TRUE(eventually([&] { return *beats >= before + 7; }));  // three timeouts and more
  });
  publish(1);
  ASSERT_TRUE(collects(*collector, 1));
  collector->stop();
  EXPECT_TRUE(is_left_with(0));
}

TEST_F(RabbitMqReceiving, AHandlerThatOutlivesItsConnectionAcknowledgesNothingOnTheNext) {
  TcpProxy proxy(broker_port());
  std::promise<void> finish;
  std::atomic<int> calls = 0;
  const auto collector = share.collect(share.url_through(proxy.port(), "&queue_type=classic"));
  collector->before_each([&](const Message&) {
    if (++calls > 1) throw std::runtime_error("the database is down");
    finish.get_future().wait_for(std::chrono::seconds(60));
  });
  publish(1);
  ASSERT_TRUE(eventually([&] { return calls == 1; }));
  proxy.set_mode(TcpProxy::Mode::refuse);
  ASSERT_TRUE(is_left_with(1));
  proxy.set_mode(TcpProxy::Mode::forward);
  ASSERT_TRUE(eventually([&] { return share.counts()->messages == 0; }));  // sent again, as tag 1

  finish.set_value();
  ASSERT_TRUE(eventually([&] { return calls > 1; }));
  collector->stop();
  EXPECT_TRUE(is_left_with(1));
}

TEST_F(RabbitMqReceiving, ADeletedQueueIsDeclaredAgain) {
  const auto collector = share.collect(share.url("&queue_type=classic"));
  share.delete_queue();
  ASSERT_TRUE(sender.deliver(make_message()));
  EXPECT_TRUE(collects(*collector, 1));
}

TEST_F(RabbitMqReceiving, ItStopsWhileTheBrokerIsSilent) {
  TcpProxy proxy(broker_port());
  const auto connected = share.collect(share.url_through(proxy.port(), "&heartbeat=600"));
  proxy.set_mode(TcpProxy::Mode::silent);
  Collector connecting(rabbitmq::receiver(share.url_through(proxy.port())), share.name);
  auto stopping = std::async(std::launch::async, [&] {
    connected->stop();
    connecting.stop();
  });
  EXPECT_EQ(stopping.wait_for(std::chrono::seconds(8)), std::future_status::ready);
}

TEST_F(RabbitMqReceiving, OneConsumerIsActiveAndTheOtherTakesOver) {
  const std::string url = share.url("&queue_type=classic&queue=" + share.name);
  const auto active = share.collect(url);
  const Collector standby(rabbitmq::receiver(url), "another name");
  ASSERT_TRUE(eventually([&] { return share.counts()->consumers == 2; }));
  publish(20);
  ASSERT_TRUE(collects(*active, 20));
  active->stop();
  const std::vector<Message> later = publish(1);
  ASSERT_TRUE(collects(standby, 1));
  EXPECT_EQ(standby.messages(), later);
}

TEST_F(RabbitMqReceiving, ConsumersCompeteWhenAskedTo) {
  const std::string url = share.url("&queue_type=classic&single_active=false");
  const auto one = share.collect(url);
  const auto other = share.collect(url);
  ASSERT_TRUE(eventually([&] { return share.counts()->consumers == 2; }));
  publish(20);
  EXPECT_TRUE(collects(*one, 1));
  EXPECT_TRUE(collects(*other, 1));
}

TEST_F(RabbitMqReceiving, BindReplacesTheSubscriptionsTypes) {
  const auto collector = share.collect(share.url("&queue_type=classic&bind=a.*,b.%23"));
  EXPECT_THAT(sender.send({of_type("a.1"), of_type("b.1.2"), of_type(message_type)}),
              ElementsAre(is(delivered), is(delivered), is(unroutable)));
}

TEST_F(RabbitMqReceiving, AnotherPublishersMessageIsReadAsFarAsItGoes) {
  const auto collector = share.collect(share.url("&queue_type=classic"));
  rabbitmq::Table nested;
  nested.add_text("say", "\"7\"");
  nested.add_number("times", 7);
  rabbitmq::Table headers;
  headers.add_number("count", -3);
  headers.add_flag("urgent");
  headers.add_table("nested", nested);
  amqp_basic_properties_t properties{};
  properties._flags = AMQP_BASIC_HEADERS_FLAG | AMQP_BASIC_TIMESTAMP_FLAG | AMQP_BASIC_TYPE_FLAG;
  properties.headers = headers.get();
  properties.timestamp = 86'400;
  properties.type = bytes("Foreign");
  rabbitmq::Connection connection = share.connect();
  connection.output().publish(share.name, message_type, properties, "body");
  connection.output().publish(share.name, message_type, {}, "");
  connection.flush();

  ASSERT_TRUE(collects(*collector, 2));
  EXPECT_THAT(collector->messages(),
              ElementsAre(Message{.type = "Foreign",
                                  .payload = "body",
                                  .headers = {{"count", "-3"},
                                              {"nested", R"({"say":"\"7\"","times":7})"},
                                              {"urgent", "true"}},
                                  .occurred_at = Time(std::chrono::days(1))},
                          Message{}));
}

TEST_F(RabbitMqReceiving, TwoPublishersCountersDoNotPassForDuplicates) {
  const auto collector = share.collect(share.url("&queue_type=classic"));
  amqp_basic_properties_t properties{};
  properties._flags = AMQP_BASIC_MESSAGE_ID_FLAG;
  properties.message_id = bytes("1");
  rabbitmq::Connection connection = share.connect();
  connection.output().publish(share.name, message_type, properties, "");
  connection.output().publish("", share.name, properties, "");
  connection.flush();

  ASSERT_TRUE(collects(*collector, 2));
  EXPECT_THAT(ids_of(collector->messages()),
              ElementsAre(share.name + "/OrderPlaced:1", "/" + share.name + ":1"));
}

TEST_F(RabbitMqReceiving, ANameThatTheProtocolCannotCarryIsAConfigError) {
  const auto receiver = rabbitmq::receiver(share.url());
  EXPECT_THROW(receiver->run({.consumer = ""}, {}), ConfigError);
  EXPECT_THROW(receiver->run({.consumer = std::string(256, 'q')}, {}), ConfigError);
  EXPECT_THROW(receiver->run({share.name, {std::string(256, 't')}}, {}), ConfigError);
}

}  // namespace
}  // namespace postrider::test
