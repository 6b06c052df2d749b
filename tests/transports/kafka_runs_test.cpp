// What the conformance suite cannot do to a run on a real broker.
#include <atomic>

#include "base/text.hpp"
#include "support/eventually.hpp"
#include "transports/kafka/batch_client.hpp"
#include "transports/kafka_place.hpp"
#include "transports/outcomes.hpp"

namespace postrider::test {
namespace {

bool is_confirmed(const Outcome& outcome) { return outcome.kind == Outcome::Kind::delivered; }

/// Sends what is left of a run, as a lane would, and returns what is left after that.
std::vector<Message> rest_after_sending(Sender& sender, const std::vector<Message>& run) {
  const std::vector<Outcome> outcomes = sender.send_run(run);
  const auto failure = std::ranges::find_if_not(outcomes, is_confirmed);
  EXPECT_TRUE(std::none_of(failure, outcomes.end(), is_confirmed));
  return {run.begin() + (failure - outcomes.begin()), run.end()};
}

/// The ids that first arrive in the topic, up to and with that of `last`.
std::vector<std::string> arrivals_until(const Message& last, const std::string& url) {
  const Collector collector(receiver(url), "test-" + new_uuid());
  EXPECT_TRUE(
      eventually([&] { return std::ranges::count(ids_of(collector.messages()), last.id); }));
  return kit::first_arrivals(collector.messages());
}

class KafkaRun : public testing::TestWithParam<const char*> {
 protected:
  /// With so small a batch, others are ready behind the one that fails.
  static Endpoint with_settings(const std::string& url) {
    return endpoint(url + "&batch.num.messages=20" + GetParam());
  }
};

INSTANTIATE_TEST_SUITE_P(Settings, KafkaRun,
                         testing::Values("", "&enable.idempotence=false&retries=0&linger.ms=0"));

TEST_P(KafkaRun, EndsAtARecordThatTheBrokerRejects) {
  const std::string url = kafka_url() + '?' + new_topic(1, {{"cleanup.policy", "compact"}});
  Sender sender(with_settings(url));
  std::vector<Message> run = kit::make_run(300);
  run[250].key.reset();
  const std::vector<Outcome> outcomes = sender.send_run(run);
  EXPECT_THAT(std::span(outcomes).first(250), testing::Each(is(Outcome::Kind::delivered)));
  EXPECT_THAT(outcomes[250], is(Outcome::Kind::rejected));
  EXPECT_TRUE(std::ranges::all_of(std::span(outcomes).subspan(251), &Outcome::is_behind));

  run.resize(250);
  ASSERT_TRUE(sender.deliver(run.emplace_back(kit::make_run(1).front())));
  EXPECT_EQ(arrivals_until(run.back(), url), ids_of(run));
}

TEST_P(KafkaRun, KeepsItsOrderWhenARequestOrItsAnswerIsLostUntilTheTimeout) {
  for (const auto loss : {TcpProxy::Verdict::cut_before, TcpProxy::Verdict::cut_after}) {
    std::atomic<bool> has_struck = false;
    const BrokerPlace place = kafka_place(KafkaWay::proxied);
    place.proxy->set_filter([&](std::string_view bytes) {
      if (bytes.find("stuck") == std::string_view::npos) return TcpProxy::Verdict::pass;
      has_struck = true;
      return loss;
    });
    Sender sender(with_settings(place.send_url + "&message.timeout.ms=2000"));
    std::vector<Message> run = kit::make_run(300);
    run[250].payload = R"("stuck stuck")";  // the proxy may get one of these in two pieces
    std::vector<Message> rest = run;
    ASSERT_TRUE(eventually([&] { return rest = rest_after_sending(sender, rest), +has_struck; }));
    ASSERT_GE(rest.size(), 50U);

    place.proxy->set_filter({});
    ASSERT_TRUE(eventually([&] { return (rest = rest_after_sending(sender, rest)).empty(); }));
    EXPECT_EQ(arrivals_until(run.back(), place.receive_url), ids_of(run));
  }
}

TEST(KafkaRuns, ALongOneTakesFewRequests) {
  std::atomic<int> requests = 0;
  const BrokerPlace place = kafka_place(KafkaWay::proxied);
  place.proxy->set_filter([&](std::string_view bytes) {
    if (bytes.find("postrider-id") != std::string_view::npos) ++requests;
    return TcpProxy::Verdict::pass;
  });
  Sender sender(endpoint(place.send_url));
  // The first goes one at a time for as long as the client for batches needs to connect.
  EXPECT_TRUE(eventually([&] {
    requests = 0;
    return rest_after_sending(sender, kit::make_run(500)).empty() && requests < 50;
  }));
}

TEST(KafkaRuns, OneThatCrossesTopicsEndsThere) {
  Sender sender(endpoint(kafka_url() + '?' + new_topic()));
  std::vector<Message> run = kit::make_run(40);
  run[30].type = "OfAnotherTopic";
  EXPECT_EQ(rest_after_sending(sender, run).size(), 10U);
}

TEST(KafkaRuns, NoSettingCutsABatchInTwo) {
  const std::string topic = new_topic(1, {{"cleanup.policy", "compact"}});
  const std::string url = kafka_url() + '?' + topic;
  const auto settings = kafka::Settings::parse(
      url + "&batch.size=1&batch.num.messages=1&topic.message.timeout.ms=1&partitioner=random",
      RD_KAFKA_PRODUCER, "");
  const kafka::Partition partition{detail::replace_all(settings.topic, "{type}", message_type), 0};
  const net::Waiter waiter;
  kafka::BatchClient client(settings, waiter);
  const auto is_stored = [&](const std::vector<Message>& batch) {
    const auto add = [&](const Message& message) {
      return client.add({{.message = std::make_shared<Message>(message)}, settings});
    };
    EXPECT_TRUE(eventually([&] {
      return client.take_results().empty() && client.begin(partition) &&
             std::ranges::all_of(batch, add);
    }));
    client.send();
    std::vector<kafka::BatchClient::Result> results;
    EXPECT_TRUE(eventually([&] { return !(results = client.take_results()).empty(); }));
    return results.at(0).is_stored;
  };

  const std::vector<Message> good = kit::make_run(2);
  std::vector<Message> spoilt = kit::make_run(5000);
  spoilt[2500].key.reset();
  EXPECT_TRUE(is_stored({good[0]}));
  EXPECT_FALSE(is_stored(spoilt));
  EXPECT_TRUE(is_stored({good[1]}));
  EXPECT_EQ(arrivals_until(good[1], url), ids_of(good));
}

}  // namespace
}  // namespace postrider::test
